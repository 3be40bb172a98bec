"""Which database a command reaches. Where that is in doubt it is unknown, and never the one on this machine."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from think_cycle.base.text import short
from think_cycle.guard.stakes.elsewhere.targets import setting, variable
from think_cycle.guard.stakes.loss import Unknown
from think_cycle.shell.command import Command
from think_cycle.shell.grammars import SQL_DIALECTS
from think_cycle.shell.words import Word

# The programs that are told where to connect. Any other looks in the project's settings.
_CLIENTS = (
    r"mongo(sh|restore)?|(redis|valkey|keydb)-cli|kafka-.*|rpk|(rabbitmq|etcd|neon)ctl|neon|curl|http|xh|(mysql|cql)sh"
    r"|[ou]sql|sql(cmd|plus)|clickhouse.*|cockroach|snow(sql)?|trino|presto|beeline|hive|spark-sql|influx|bq|cbt|turso"
    r"|wrangler|pscale|heroku|celery|cypher-shell|pg_.*"
)
# These are known to take DATABASE_URL, or what their settings file says. Of others it is only likely.
_PREDICTABLE = {"prisma", "alembic", "dbmate", "diesel", "sqlx"}
_SETTINGS_FILES = {"alembic": "alembic.ini", "prisma": "prisma/schema.prisma"}
_ADDRESS_IN_SETTINGS = r"""\A(?s:.*)^[ \t]*(?:sqlalchemy\.url|url|directUrl) *= *"?(env\("\w+"\)|[^\s"]+)"""
_ADDRESS_OPTIONS = ("--shadow-database-url", "--url", "--db-url", "--database-url", "-url", "-database")
_ADDRESS = r"(?:jdbc:)?(?:postgres|mysql|mariadb|sqlite|sqlserver|mssql|mongodb|cockroach)[\w+]*://.*"
# With one of these, a program takes other settings than its usual ones.
_CHOOSES_SETTINGS = r"-[cdnx]|--?[\w-]*(config\w*|settings|file|source|schema|name|database|connection|remote)"
_ENVIRONMENTS = ("RAILS_ENV", "RACK_ENV", "MIX_ENV", "APP_ENV", "NODE_ENV", "FLASK_ENV", "ASPNETCORE_ENVIRONMENT")
_EVERYDAY = ("", "dev", "development", "local", "test", "testing")
# By wrapper, the options that name its files of variables.
_FILE_OPTIONS = {**dict.fromkeys(("dotenv", "dotenv-cli"), ("-e", "-f")), "dotenvx": ("-f",), "env-cmd": ("-f",)}
_DJANGO_SETTINGS = r"""DJANGO_SETTINGS_MODULE["'], *["']([\w.]+)"""
# As startproject writes it, with nothing after it that may name another.
_DJANGO_SQLITE = (
    r"""^DATABASES = \{\s*["']default["']: *\{[^{}]*sqlite3[^{}]*BASE_DIR / ["']([^"']+)["'],?\s*\}"""
    r"""(?!(?s:.*)(DATABASES|import \*))"""
)
_READ_VARIABLES = {"DATABASE_URL", "DJANGO_SETTINGS_MODULE"}
_BY_SETTINGS = "the project's settings choose it"
_CHANGE_FILES = ("cp", "mv", "ln", "sed", "tee")
_FETCH_VARIABLES = {"doppler", "infisical", "op", "railway", "chamber", "direnv", "mise"}


class Database(NamedTuple):
    host: str = ""
    name: str = ""
    file: str = ""
    # What else tells it from others, as in (("environment", "staging"),).
    within: tuple[tuple[str, str], ...] = ()
    why_unknown: str = ""
    path: str = ""  # of the file, as its address has it

    @property
    def address(self) -> tuple[str, str, str]:
        return self.host, self.name, self.file

    @property
    def is_local(self) -> bool:
        return self.host in ("localhost", "127.0.0.1", "::1") or bool(self.file)

    @property
    def places(self) -> dict[str, str]:
        return {"host": self.host, "database": self.name, "file": self.file, **dict(self.within)}


def database_of(command: Command, environment: str = "") -> Database:
    """For any command. `environment` is the one that it works in unless the line names another, such as "test"."""
    if SQL_DIALECTS.get(command.program) == "sqlite":
        return Database(file="".join(file_of(command)))
    is_client = command.program in SQL_DIALECTS or re.fullmatch(_CLIENTS, command.program)
    environment = "" if is_client else _environment(command) or environment
    try:
        database = _of_client(command) if is_client else _of_project(command, environment)
    except Unknown as error:
        database = Database(why_unknown=str(error))
    return database._replace(within=(*database.within, ("environment", environment)))


def database_in_parts(command: Command, unknown: Database) -> Database:
    """For a project that has no DATABASE_URL."""

    def value(*names: str) -> str:
        return next(filter(None, (_value(command, name, (".env.local", ".env")) for name in names)), "")

    if address := value("DATABASE_URI", "SQLALCHEMY_DATABASE_URI", "MONGODB_URI", "MONGO_URL"):
        return _at(address)._replace(within=unknown.within)
    return unknown._replace(host=value("DB_HOST", "PGHOST"), name=value("DB_DATABASE", "DB_NAME", "PGDATABASE"))


def sqlite_file_of(command: Command) -> str:
    """The file that a framework's command works on, if that is sure and the file is there."""
    path = (database := database_of(command)).path
    if database.why_unknown not in ("", _BY_SETTINGS) or not _has_its_usual_settings(command):
        return ""
    if os.path.normpath(command.words[0]) == "manage.py" and not any(database.address):
        module = variable(command, "DJANGO_SETTINGS_MODULE") or setting(command, "manage.py", _DJANGO_SETTINGS)
        path = setting(command, module.replace(".", "/") + ".py", _DJANGO_SQLITE)
    # Prisma's paths start at its schema.
    homes = ("", "prisma") if command.program == "prisma" else ("",)
    files = {os.path.realpath(os.path.join(command.folder or "", home, path)) for home in homes}
    found = [file for file in files if os.path.isfile(file)]
    return found[0] if len(found) == 1 and not command.remote else ""


def _has_its_usual_settings(command: Command) -> bool:
    """Settings are code, which may read any variable. An earlier command may also put other files in their place."""
    earlier = command.preceding
    try:
        has_variables = _loaded_files(command, earlier) or command.environment.keys() - _READ_VARIABLES
    except Unknown:
        return False
    return not has_variables and not any(each.program in (*_CHANGE_FILES, "git") for each in earlier)


def is_only_a_shadow(command: Command) -> bool:
    """Whether the database that Prisma is given to empty is named as a shadow, and is not the project's own."""
    given = database_of(command)
    own = _at(_value(command, "DATABASE_URL", (".env.local", ".env")))
    name = given.name or given.file or (given.host if given.host.startswith("$") else "")
    return "shadow" in name.lower() and given.address != own.address


def file_of(command: Command) -> list[Word]:
    """The file that a program like sqlite3 opens, if it is given one."""
    arguments = command.arguments
    start = int(command.program == "sqlite-utils")
    # After an unknown option may come its value, so a word that names no file there is passed over.
    return [
        word
        for place, word in enumerate(arguments.operands[start:], start)
        if place not in arguments.doubtful
        or not word.is_known
        or (command.remote and "." in word)
        or os.path.isfile(os.path.join(command.folder or "", word))
    ][:1]


def _of_client(command: Command) -> Database:
    program, arguments, dialect = command.program, command.arguments, SQL_DIALECTS.get(command.program)
    given = (*arguments.operands, *arguments.values("--dbname", "--uri", "--url", "-u"))
    words = [_expanded(command, word) for word in given]
    host = arguments.value("--host", "-h", "-S" if program == "sqlcmd" else "--bootstrap-server") or ""
    name = arguments.value("--dbname", "--database", "-d", "--db", "-n") or ""
    if address := next((word for word in words if re.match(r"[\w+:]+://|[\w.-]+:\d+/", word)), ""):
        return _at(address)
    if pairs := dict(re.findall(r"\b(host|dbname|service)=([\w./-]+)", " ".join(w for w in words if "(" not in w))):
        host, name = pairs.get("host", host), pairs.get("dbname", pairs.get("service", ""))
    elif not name and (dialect or program in ("mongosh", "mongo")) and not program.startswith("drop"):
        plain = [word for place, word in enumerate(arguments.operands) if place not in arguments.doubtful]
        name = next((word for word in plain if " " not in word and word != "drop"), "")
    # A service, or an address in a variable, has a host of its own.
    if dialect == "postgres" and "service" not in pairs and "$" not in name:
        host, name = host or _value(command, "PGHOST"), name or _value(command, "PGDATABASE")
    elif dialect == "mysql":
        host = host or _value(command, "MYSQL_HOST")
    app = arguments.value("--app") or ""
    is_default = not (host or name or app or command.remote)
    return Database(host, name, within=(("the default server of", program) if is_default else ("app", app),))


def _of_project(command: Command, environment: str) -> Database:
    program, arguments = command.program, command.arguments
    spelled = (found[0] for word in command.words if (found := re.search(_ADDRESS, word[:2_000])))
    if address := arguments.value(*_ADDRESS_OPTIONS) or next(spelled, ""):
        return _at(_expanded(command, address))
    if program == "supabase":
        if arguments.has("--local") or ({"reset", "stop"} & {*arguments.operands} and not arguments.has("--linked")):
            return Database("localhost")
        if linked := not arguments.has("--workdir") and setting(command, "supabase/.temp/project-ref", r"(\S+)"):
            return Database(within=(("linked project", linked),))
        raise Unknown("it is that of the linked project")
    file_option = {"alembic": "--config", "prisma": "--schema"}.get(program, "")
    # Such options of a test runner choose tests, and Prisma's --name is that of a migration.
    options = arguments.options.keys() - {file_option, "--name" if program == "prisma" else ""}
    if environment != "test" and any(re.fullmatch(_CHOOSES_SETTINGS, option[:50]) for option in options):
        raise Unknown("its options choose its settings")
    file = arguments.value(file_option) or (program == "alembic" and variable(command, "ALEMBIC_CONFIG"))
    written = setting(command, file or _SETTINGS_FILES.get(program, ""), _ADDRESS_IN_SETTINGS)
    if file and not written:
        raise Unknown(f"no address is in {short(file)}")
    name = written[5:-2] if written.startswith("env(") else "DATABASE_URL"
    written = "" if written.startswith(("env(", "driver:")) else written
    if written and (file or program == "prisma"):
        return _at(_farthest(written, "" if program == "prisma" else _value(command, name)))
    own_file = f".env.{environment}"
    is_apart = environment not in _EVERYDAY or (environment and _in_file(command, own_file, name))
    usual = [f"{own_file}.local", own_file] if is_apart else [".env.local", ".env"]
    database = _at(_farthest(written, _value(command, name, usual)))
    is_sure = name in command.environment or (program in _PREDICTABLE and environment in _EVERYDAY)
    if not any(database.address) or (database.is_local and not is_sure):
        raise Unknown(_BY_SETTINGS)
    return database


def _environment(command: Command) -> str:
    is_rails = command.program in ("rails", "rake")
    option = command.arguments.value("--env", "--environment", "-e" if is_rails else "--stage")
    assigned = (word.partition("=") for word in command.arguments.operands)
    in_operand = (value for name, _, value in assigned if name in _ENVIRONMENTS)
    return option or next(in_operand, "") or variable(command, *_ENVIRONMENTS)


def _value(command: Command, name: str, usual_files: Sequence[str] = ()) -> str:
    """Of a variable, which the line may set or load from files. If it does neither, the usual files count."""
    given = variable(command, name)
    earlier = command.preceding
    loaded = _loaded_files(command, earlier)
    files = loaded or (() if given else usual_files)
    written = [target for each in earlier for operator, target in each.redirections if ">" in operator]
    written += [each.words[-1] for each in earlier if each.program in _CHANGE_FILES]
    if {os.path.basename(each) for each in written} & {os.path.basename(each) for each in files}:
        raise Unknown("the line changes its settings first")
    if unread := [file for file in loaded if not setting(command, file, r"(\S)")]:
        raise Unknown(f"{short(os.path.basename(unread[0]))} cannot be read")
    return _farthest(given, *(_in_file(command, file, name) for file in files))


def _loaded_files(command: Command, earlier: list[Command]) -> list[str]:
    files = []
    for each in earlier:
        if each.program in ("source", ".") and each.words[1:] and not each.words[1].endswith("activate"):
            files.append(os.path.join(each.folder or "", each.words[1]))
        elif each.program in ("export", "eval", "env") and any(word[:2] == "$(" for word in each.words):
            raise Unknown("the line works out its variables")
    for launched, wrapper in pairwise((command, *command.launchers)):
        naming = (*_FILE_OPTIONS.get(wrapper.program, ()), "--env-file")
        words = [piece for word in launched.lead for piece in word.split("=", 1)]
        files += [os.path.join(wrapper.folder or "", file) for option, file in pairwise(words) if option in naming]
        others = {word for word in words if word[:1] == "-"} - {*naming, "--"}
        if wrapper.program in _FETCH_VARIABLES or (wrapper.program in _FILE_OPTIONS and others):
            raise Unknown(f"{wrapper.program} sets its variables")
    return files


def _in_file(command: Command, file: str, name: str) -> str:
    """The last value that it sets."""
    return setting(command, file, rf"""\A(?s:.*)^[ \t]*(?:export +)?{name} *= *["']?([^\s"']+)""")


def _farthest(*addresses: str) -> str:
    """Which of them wins depends on the program, so one on this machine counts only if all are."""
    given = list(dict.fromkeys(filter(None, addresses)))
    far = [address for address in given if not _at(address).is_local]
    if len({*map(_at, far)}) > 1:
        raise Unknown("its settings name several")
    return next(iter(far or given), "")


def _expanded(command: Command, word: str) -> str:
    """The address in "$DATABASE_URL"."""
    name = re.fullmatch(r"\$\{?(\w+)\}?", word)
    value = _value(command, name[1]) if name else ""
    return value if "://" in value else word


def _at(address: str) -> Database:
    if address.startswith(("file:", "sqlite")):
        path = re.sub(r"^(file:(//)?|sqlite[\w+]*:(///?)?)", "", address.partition("?")[0])
        return Database(file=path.rpartition("/")[2], path=path)
    # A password may hold any sign, so all up to the last "@" goes before the rest is read.
    rest = re.sub(r"(?i)(password|pwd)=[^&;]*", "", address).split("://", 1)[-1].rpartition("@")[2]
    server, _, name = re.split(r"[?;#]", rest)[0].partition("/")
    in_query = re.search(r"[?&]host=([\w./:-]+)", rest)
    return Database(in_query[1] if in_query else re.sub(r":\d*$", "", server).strip("[]"), name.strip("/"))
