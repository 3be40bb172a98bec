import pytest

from tests.support.stakes import stakes
from think_cycle.guard.stakes.elsewhere.connections import database_of
from think_cycle.shell.commands import read_line

LOCAL, FAR = "postgresql://app@localhost/dev", "postgresql://app:hunter2@db.example.org/shop"
FILES = {
    ".env": f"DATABASE_URL={FAR}\nDATABASE_URL={LOCAL}\nOTHER_URL={FAR}\n",
    ".env.production": f'\ufeff# live\r\nexport DATABASE_URL="{FAR}"\r\nPGHOST=db.example.org\r\n',
    ".env.parts": "DB_HOST=db.example.org\n",
    "alembic.ini": "[alembic]\nsqlalchemy.url = driver://user:pass@localhost/dbname\n",
    "prod.ini": f"[alembic]\nsqlalchemy.url = {FAR}\n",
    "bare.ini": "[alembic]\n",
    "other.prisma": 'datasource db {\n  url = env("DATABASE_URL")\n  directUrl = env("OTHER_URL")\n}\n',
}


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        "alembic -c prod.ini downgrade base",
        "ALEMBIC_CONFIG=prod.ini alembic downgrade base",
        f"alembic -x url={FAR} downgrade base",
        "npx dotenv -e .env.production -- npx prisma migrate reset",
        "dotenv -e .env.production prisma migrate reset",
        "dotenv -e .env.production -- sh -c 'npm run db:reset'",
        "dotenvx run -f .env.production -- prisma migrate reset",
        "uv run --env-file=.env.production alembic downgrade base",
        "set -a; . .env.production; prisma migrate reset",
        """source .env.production && psql "$DATABASE_URL" -c 'DROP TABLE a'""",
        "env-cmd -f .env.production psql -c 'DROP TABLE a'",
        "prisma migrate reset --schema other.prisma",
        "RAILS_ENV=production rails db:reset",
        "rails db:reset RAILS_ENV=production",
        "knex migrate:rollback --env production",
        f"supabase db reset --db-url {FAR}",
        f"goose postgres {FAR} reset",
        "psql 'postgresql://localhost/shop?host=db.example.org' -c 'DROP TABLE a'",
    ],
)
def test_the_database_that_the_line_chooses_is_named(project, line):
    (stake,) = stakes(line, project)
    assert stake.risk == "high" and "db.example.org" in stake.names
    assert "hunter2" not in str(stake) and "host localhost" not in stake.text


@pytest.mark.parametrize(
    "line",
    [
        "supabase db reset --linked",
        "alembic -c bare.ini downgrade base",
        "alembic -n reports downgrade base",
        "dotenv -e .env.missing -- prisma migrate reset",
        "dotenv -e .env.parts -- alembic downgrade base",
        "dotenv -c production -- prisma migrate reset",
        "doppler run -- prisma migrate reset",
        "railway run prisma migrate reset",
        "export $(cat .env.production | xargs) && prisma migrate reset",
        "cp -i .env.production .env && prisma migrate reset",
        "RAILS_ENV=staging rails db:reset",
        "python manage.py flush --settings shop.live",
        "python manage.py flush",
        "knex --knexfile live.js migrate:rollback",
        "flyway clean",
        "npm run db:reset",
    ],
)
def test_a_database_in_doubt_is_not_called_local(project, line):
    (stake,) = stakes(line, project)
    assert stake.risk == "high" and "cannot be known" in stake.text and "localhost" not in stake.text


@pytest.mark.parametrize(
    "line",
    [
        "npx prisma migrate reset",
        "alembic downgrade base",
        "dotenv -e .env -- prisma migrate reset",
        "supabase db reset",
        f"DATABASE_URL={LOCAL} rails db:reset",
    ],
)
def test_a_local_database_is_low_risk(project, line):
    (stake,) = stakes(line, project)
    assert stake.risk == "low" and "localhost" in stake.names


def test_the_hooks_own_variable_does_not_hide_a_loaded_one(project, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", LOCAL)
    for line in ("source .env.production; prisma migrate reset", "alembic -c prod.ini downgrade base"):
        assert "db.example.org" in stakes(line, project)[0].names


def test_a_test_run_reaches_the_usual_database_unless_it_has_its_own(project):
    def host(line):
        return database_of(read_line(line, str(project))[-1], "test").host

    (project / ".env").write_text(f"DATABASE_URL={FAR}")
    assert host("pytest -x") == "db.example.org" and host(f"DATABASE_URL={LOCAL} npm test") == "localhost"
    (project / ".env.test").write_text("DATABASE_URL=postgres://ci-db/test")
    assert host("npm test") == "ci-db"


def test_settings_that_powershell_saved_as_utf_16_are_read(project):
    (project / ".env").write_text(f"DATABASE_URL={FAR}\r\n", encoding="utf-16")
    (stake,) = stakes("prisma migrate reset", project)
    assert "db.example.org" in stake.names


@pytest.mark.parametrize("line", ["python manage.py migrate shop zero", "rails db:rollback STEP=3"])
def test_how_far_a_rollback_goes_is_not_named_as_a_thing_that_it_drops(project, line):
    (stake,) = stakes(line, project)
    assert [loss.target for loss in stake.losses] == [""] and "database" in stake.names
