"""What is known of programs' options.

In an entry, "|" joins the names of one option, "=" marks one with a value, and "?" one that may have it joined on.
An entry that ends in "." lists those that take a value. Elsewhere, a word after an option may be a value or an operand.
Programs gain options, so even there a pattern may pass over the word after an option that is not listed.
"""

import functools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

SERVER_TOOL = "mcp"  # the program of the line that stands for a call of another server's tool
SQL_DIALECTS = {
    **dict.fromkeys(("psql", "pgcli", "dropdb", "dropuser", "pg_restore"), "postgres"),
    **dict.fromkeys(("mysql", "mariadb", "mycli", "mysqladmin", "mariadb-admin"), "mysql"),
    **dict.fromkeys(("sqlite3", "sqlite", "litecli", "duckdb", "sqlite-utils"), "sqlite"),
}
_GIT = "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source="
_KUBECTL = (
    "--namespace|-n= --context= --cluster= --kubeconfig= --user= --server|-s= --token= --as= --filename|-f= "
    "--kustomize|-k= --selector|-l= --field-selector= --output|-o= --container|-c= --grace-period= --timeout= "
    "--raw= --replicas= --request-timeout= --patch|-p= --type= --all-namespaces|-A -v= "
    "--certificate-authority= --client-certificate= --client-key= --as-group= --cache-dir= ."
)
_COMPOSE = (
    "--file|-f= --project-name|-p= --project-directory= --profile= --env-file= --context= --host|-H= --rmi= "
    "--timeout|-t= --volumes|-v|--volume --renew-anon-volumes|-V"
)
_POSTGRES = "--host|-h= --port|-p= --username|-U= --dbname|-d="
_MYSQL = "--host|-h= --port|-P= --user|-u= --database|-D= --execute|-e= --socket|-S= --password|-p?"
_ENTRIES = {
    "git": _GIT,
    "git push": f"{_GIT} --force|-f --delete|-d --dry-run|-n --set-upstream|-u --push-option|-o= --repo= "
    "--force-with-lease --mirror --prune --all --tags .",
    "git clean": f"{_GIT} --force|-f --dry-run|-n --interactive|-i --exclude|-e= .",
    "git checkout": f"{_GIT} --force|-f --patch|-p -b= -B= --orphan= --pathspec-from-file= --ours --theirs .",
    "git switch": f"{_GIT} --force|-f|--discard-changes --create|-c= --force-create|-C= --orphan= .",
    "git restore": f"{_GIT} --staged|-S --worktree|-W --patch|-p --source|-s= --pathspec-from-file= .",
    "git branch": f"{_GIT} --force|-f --delete|-d --move|-m --remotes|-r --set-upstream-to|-u= .",
    "git tag": f"{_GIT} --force|-f --delete|-d --message|-m= --file|-F= .",
    "git commit": f"{_GIT} --all|-a --no-verify|-n --message|-m= --file|-F= --author= --date= .",
    "git rm": f"{_GIT} --force|-f --dry-run|-n --cached .",
    "git reset": f"{_GIT} --hard --merge --keep --soft --mixed .",
    "git gc": f"{_GIT} --prune .",
    "git checkout-index": f"{_GIT} --force|-f .",
    "git read-tree": f"{_GIT} --reset .",
    "git stash": f"{_GIT} --include-untracked|-u --all|-a --keep-index|-k --patch|-p --staged|-S --message|-m= .",
    "git worktree": f"{_GIT} --force|-f --dry-run|-n -b= -B= .",
    "git submodule": f"{_GIT} --force|-f .",
    "git update-ref": f"{_GIT} -m= .",
    "git prune": f"{_GIT} --dry-run|-n --expire= .",
    "git reflog": f"{_GIT} --dry-run|-n .",
    "rm": "--recursive|-r|-R --force|-f --dir|-d --verbose|-v .",
    "cp": "--recursive|-r|-R --force|-f --no-clobber|-n --target-directory|-t= --suffix|-S= .",
    "mv": "--force|-f --no-clobber|-n --target-directory|-t= --suffix|-S= .",
    "mkdir": "--parents|-p --mode|-m= .",
    "chmod chown chgrp": "--recursive|-R .",
    "shred": "--iterations|-n= --size|-s= --remove|-u .",
    "truncate": "--size|-s= --reference|-r= .",
    "rsync": "--dry-run|-n --archive|-a --recursive|-r --rsh|-e= --exclude= --include= --filter|-f= --exclude-from= "
    "--include-from= --files-from= --port= --chmod= --chown= --bwlimit= --backup|-b --backup-dir= --rsync-path= "
    "--human-readable|-h .",
    "crontab": "-u= .",
    "zfs": "-o= -t= .",
    "wipefs": "--all|-a --no-act|-n --offset|-o= --types|-t= .",
    "curl": "--request|-X= --header|-H= --data|-d= --user|-u= --output|-o= --data-raw= --data-binary= --json= --url=",
    "kubectl oc k": _KUBECTL,
    "helm": "--namespace|-n= --kube-context= --kubeconfig= --values|-f= --set= --timeout= --version= "
    "--kube-apiserver= --kube-token= --kube-ca-file= --description= .",
    "docker podman nerdctl": "--context|-c= --host|-H= --config= --log-level|-l= --force|-f --all|-a --volumes|-v "
    "--filter= --time|-t= --signal|-s= --tlscacert= --tlscert= --tlskey= .",
    "docker-compose podman-compose": _COMPOSE,
    "compose-rm": _COMPOSE.replace("--file|-f=", "--file="),
    "psql": f"{_POSTGRES} --command|-c= --file|-f= --set|-v|--variable= --output|-o= --pset|-P= -F= .",
    "dropdb dropuser": "--host|-h= --port|-p= --username|-U= --maintenance-db= .",
    "pg_restore": f"{_POSTGRES} --clean|-c --list|-l --file|-f= --jobs|-j= --table|-t= --schema|-n= --format|-F= .",
    "mysql mariadb mysqladmin mariadb-admin": _MYSQL,
    "redis-cli valkey-cli keydb-cli": "-h= -p= -a|--pass= -n= -u= -s= -r= -i= --user= --pattern= --cacert= --cert= "
    "--key= --eval= --sni= -t= --tls --raw --no-raw --csv --json -c .",
    "sqlite3 duckdb": "-separator= -newline= -nullvalue= -init= -cmd= -c= -vfs=",
    "gcloud": "--project= --account= --configuration= --region= --zone= --filter= --format=",
    "aws": "--profile= --region= --endpoint-url= --output= --query= --exclude= --include=",
    "az": "--name|-n= --resource-group|-g= --query= --subscription= --output|-o=",
    "gh": "--repo|-R= --method|-X= --yes|-y --field|-F= --raw-field|-f= --header|-H= --jq|-q=",
    "npm pnpm": "--force|-f --global|-g --workspace|-w --prefix|-C|--dir= --registry= --tag= --access= --otp= "
    "--filter|-F=",
    "make gmake": "--directory|-C= --file|-f|--makefile= --dry-run|-n|--just-print|--recon --question|-q --touch|-t "
    "--help|-h --version|-v --jobs|-j?",
    "just": "--justfile|-f= --working-directory|-d= --dry-run|-n --list|-l --show|-s --edit|-e --help|-h",
    "manage.py django-admin django": "--database= --settings= --configuration= --schema= --pythonpath= --verbosity|-v=",
    "dotnet": "--project|-p= --startup-project= -s= --context= -c= --connection= --configuration= --framework= "
    "--runtime= --msbuildprojectextensionspath=",
    "alembic": "--config|-c= --name|-n= -x= .",
    "pulumi": "--stack|-s= --cwd|-C= --yes|-y --force|-f",
    "heroku": "--app|-a= --remote|-r= --confirm|-c=",
}
_BY_NAME = {
    name: entry for names, entry in _ENTRIES.items() for name in ([names] if names[:4] == "git " else names.split())
}
# Their long options have one dash, or may have.
_GO_STYLE = {"terraform", "tofu", "terragrunt", "go", "packer", "vault", "consul", "nomad", "migrate"}
_NEVER_BUNDLE = {*_GO_STYLE, "find", "java", "sqlite3", "duckdb", "sqlcmd", "flyway", "hdfs", "hadoop", "mvn"}
_WINDOWS = {"del", "erase", "rd", "rmdir", "robocopy", "format"}
# These take any beginning of a long option that no other shares.
_ABBREVIATE = {
    *("rm", "cp", "mv", "chmod", "chown", "chgrp", "truncate", "wipefs"),
    *("git", "psql", "pg_restore", "alembic"),
}
_POWERSHELL = {"remove-item", "ri", "clear-content", "format-volume", "clear-disk"}


class Grammar:
    def __init__(self, program: str, entry: str) -> None:
        self.program = program
        self.is_known = bool(entry)
        self.is_complete = entry.endswith(".")
        self.bundles = program not in _NEVER_BUNDLE and program not in _POWERSHELL
        self.has_slash_options = program in _WINDOWS
        self.expands_wildcards = program in _WINDOWS or program in _POWERSHELL
        self.valued: set[str] = set()
        self.may_join: set[str] = set()
        self._usual: dict[str, str] = {}
        for option in entry.removesuffix(".").split():
            names = option.rstrip("=?").split("|")
            self._usual.update(dict.fromkeys(names, names[0]))
            if option.endswith("="):
                self.valued.add(names[0])
            if option.endswith(("=", "?")):
                self.may_join.add(names[0])

    def lists(self, name: str) -> bool:
        return name in self._usual

    def usual(self, name: str) -> str:
        if self.program in _GO_STYLE:
            return name[1:] if name.startswith("--") else name
        if self.program in _ABBREVIATE and name.startswith("--") and name[2:] and name not in self._usual:
            meant = {usual for full, usual in self._usual.items() if full.startswith(name) and f"{full}=" not in _GIT}
            return meant.pop() if len(meant) == 1 else name
        return name.lower() if self.has_slash_options or self.program in _POWERSHELL else self._usual.get(name, name)


_grammar = functools.lru_cache(maxsize=256)(Grammar)


def grammar_of(program: str, arguments: "Sequence[str]") -> Grammar:
    name = program
    if program == "git":
        place = git_subcommand(arguments)
        name = next((f"git {each}" for each in arguments[place : place + 1] if f"git {each}" in _BY_NAME), name)
    elif program in ("docker", "podman", "nerdctl") and _first_operand_may_be("compose", arguments):
        name = "docker-compose"
    if name == "docker-compose" or program == "podman-compose":
        # Before its subcommand -f names a file, and after "rm" it forces.
        name = "compose-rm" if "rm" in arguments else name
    return _grammar(program, _BY_NAME.get(name, ""))


def _first_operand_may_be(name: str, arguments: "Sequence[str]") -> bool:
    for before, word in zip(["", *arguments], arguments, strict=False):
        if word == name or not (word.startswith("-") or before.startswith("-")):
            return word == name
    return False


def git_subcommand(arguments: "Sequence[str]") -> int:
    """Its place, after git's own options."""
    place = 0
    while place < len(arguments) and arguments[place].startswith("-"):
        place += 2 if f"{arguments[place]}=" in _GIT.split() else 1
    return place
