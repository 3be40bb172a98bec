"""What new migrations would destroy. Those in generated/ are as Alembic, Django 5.2 and Prisma 6.19 wrote them."""

import re
from pathlib import Path

import pytest

from tests.support.acting import Actor
from tests.support.stakes import run, stakes, write

GENERATED = Path(__file__).parent / "generated"
DROP = "ALTER TABLE users DROP COLUMN about_me;\n"


def lost(line, folder):
    return {loss.target.lower() for stake in stakes(line, folder) for loss in stake.losses}


@pytest.mark.parametrize(
    ("tool", "line"),
    [
        ("alembic", "alembic upgrade head"),
        ("django", "python manage.py migrate"),
        ("prisma", "npx prisma migrate deploy"),
    ],
)
def test_of_generated_migrations_only_the_one_that_drops_is_a_stake(shop, tool, line):
    paths = sorted(path for path in (GENERATED / tool).rglob("*") if path.is_file())
    found = []
    for path in paths:
        write(shop, {str(path.relative_to(GENERATED / tool)).removesuffix(".txt"): path.read_text(encoding="utf-8")})
        found.append(lost(line, shop))
    assert found == [set(), set(), {"coupon", "user.about_me"}]


ALEMBIC = """
OLD = ["a", "b"]
SQL = "TRUNCATE sessions"
def _tidy():
    for name in OLD:
        op.drop_column("users", name)
def _undo():
    op.drop_table("back")
def upgrade():
    # op.drop_table("comment")
    _tidy()
    op.execute(sa.text(SQL))
    op.execute("DELETE FROM carts " "WHERE age > 30")
    op.execute(carts.delete().where(carts.c.age > 30))
    op.execute("UPDATE users SET plan = 'free'")
    op.drop_index("ix", table_name="users")
    op.create_table("scratch", sa.Column("id"))
    op.drop_table("scratch")
    op.drop_table(table_name="coupons")
def downgrade():
    _undo()
"""
DJANGO = """
def forward(apps, editor):
    Log = apps.get_model("shop", "Log")
    Log.objects.all().delete()
    Cart.objects.filter(old=True).delete()
def back(apps, editor):
    Plan.objects.all().delete()
class Migration(migrations.Migration):
    operations = [
        migrations.RunPython(forward, back),
        migrations.RunSQL(["DROP TABLE legacy"], reverse_sql="DROP TABLE back"),
        migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel(name="Moved")]),
        migrations.RenameField("user", "a", "b"),
    ]
"""
RAILS = """\
class Tidy < ActiveRecord::Migration[7.1]
  def up
    # drop_table :comment
    remove_column :users, :about_me, :text, null: false
    remove_index :users, :email
    remove_reference :orders, :coupon, foreign_key: true
    change_table :carts do |t|
      t.remove :a, :b, type: :string
      t.remove_index :c
    end
    drop_table "coupons", if_exists: true
    execute <<~SQL
      TRUNCATE sessions;
    SQL
    Log.delete_all
    Cart.where(old: true).delete_all
    reversible do |way|
      way.down do
        drop_table :back
      end
      way.down { execute "DROP TABLE back" }
    end
  end

  def down
    if true
      say "back"
    end
    drop_table :back
  end
end
"""
KNEX = """\
exports.down = (knex) => knex.schema.dropTable('back');
exports.up = async function (knex) {
  // await knex.schema.dropTable('comment');
  await knex.schema.alterTable('users', (table) => {
    table.string('site').defaultTo('http://example.org');
    table.dropColumns('a', "b");
    table.dropIndex('c');
  });
  await knex('logs').del();
  await knex('carts').where('old', true).del();
  await knex('carts').del().where('old', true);
  await knex.raw(`
    TRUNCATE sessions`);
  return knex.schema.dropTableIfExists('coupons');
};
"""
IN_BOTH = {"users.a", "users.b", "sessions", "coupons"}
OF_RAILS = {"users.about_me", "orders.coupon_id", "carts.a", "carts.b", "coupons", "sessions", "log"}


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "Windows"])
@pytest.mark.parametrize(
    ("line", "name", "text", "expected"),
    [
        ("flask db upgrade", "migrations/versions/1.py", ALEMBIC, IN_BOTH),
        ("./manage.py migrate", "shop/migrations/0002.py", DJANGO, {"log", "legacy"}),
        ("bin/rails db:migrate", "db/migrate/1_tidy.rb", RAILS, OF_RAILS),
        ("npx knex migrate:latest", "migrations/1.js", KNEX, IN_BOTH | {"logs"}),
        (
            "dbmate up",
            "db/migrations/1.sql",
            f"-- migrate:up\n{DROP}-- migrate:down\nDROP TABLE a;",
            {"users.about_me"},
        ),
        ("goose -dir migrations up", "migrations/1.sql", "-- +goose Up\nSELECT 1;\n-- +goose Down\n" + DROP, set()),
        ("migrate -path migrations up", "migrations/1_a.down.sql", DROP, set()),
        ("flyway migrate", "db/migration/V2__a.sql", "DROP TABLE a; CREATE TABLE a (id int);", {"a"}),
        ("docker compose exec web npm run migrate", "migrations/1.sql", DROP, {"users.about_me"}),
        ("alembic upgrade head", "migrations/1.sql", DROP, set()),
        ("dbmate up", "tests/migrations/1.sql", DROP, set()),
        ("alembic upgrade head", "migrations/versions/1.py", "def upgrade(:", set()),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_only_the_forward_part_is_read(shop, line, name, text, expected, saved):
    write(shop, {name: saved(text)})
    assert lost(line, shop) == expected


COPY = "CREATE TABLE new (id int); INSERT INTO new (id) SELECT id FROM users"
ASIDE = (
    "ALTER TABLE users RENAME TO old; CREATE TABLE users (id int); INSERT INTO users SELECT %s FROM old; DROP TABLE old"
)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (f"{COPY}; DROP TABLE users; ALTER TABLE new RENAME TO users", {"users.name", "users.bio"}),
        (f"{COPY} WHERE id > 9; DROP TABLE users; ALTER TABLE new RENAME TO users", {"users"}),
        (f"{COPY}; DROP TABLE users", {"users"}),
        (ASIDE % "id, trim(name)", {"users.bio"}),
        (ASIDE % "*", set()),
    ],
)
def test_a_rebuilt_table_loses_only_the_columns_that_are_not_copied(shop, sql, expected):
    first = "CREATE TABLE users (id int, name text, PRIMARY KEY (id)); ALTER TABLE users ADD COLUMN bio text;"
    write(shop, {"migrations/1.sql": first, "migrations/2.sql": sql})
    assert lost("dbmate up", shop) == expected


def test_a_migration_is_new_until_the_base_branch_has_it(shop):
    write(shop, {"migrations/1.sql": DROP})
    run("git switch -qc tidy; git add migrations; git commit -qm Tidy", shop)
    assert lost("dbmate up", shop) == {"users.about_me"}
    run("git push -qf origin HEAD:main", shop)
    assert not lost("dbmate up", shop)
    write(shop, {"migrations/1.sql": f"{DROP}DROP TABLE carts;"})
    assert lost("dbmate up", shop) == {"carts"}


SETTINGS = """DATABASES = {
    'default': {
        'ENGINE': 'django.db.backends.sqlite3',
        'NAME': BASE_DIR / 'app.db',
    }
}
"""


def with_own_database(shop, settings=SETTINGS):
    manage = "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')"
    files = {"alembic.ini": "sqlalchemy.url = sqlite:///app.db\n", "manage.py": manage, "shop/settings.py": settings}
    write(shop, files | {"migrations/versions/1.py": ALEMBIC})
    Actor(shop).script("""python3 -c 'import sqlite3; sqlite3.connect("app.db").execute("create table a (b)")'""")


@pytest.mark.parametrize("line", ["alembic upgrade head", "python manage.py migrate"])
def test_a_migration_of_the_agents_own_sqlite_file_is_its_own_work(shop, line):
    with_own_database(shop)
    assert not Actor(shop).ask(line)
    assert "coupons" in Actor(shop, "another").ask(line)
    assert "db1" in Actor(shop).ask(f"DATABASE_URL=postgresql://db1/shop {line}")


def test_a_task_named_migrate_passes_if_its_script_only_writes_a_migration(shop):
    write(shop, {"migrations/versions/1.py": ALEMBIC, "Makefile": "migrate:\n\tflask db migrate\n"})
    assert not Actor(shop).ask("make migrate")


NUMBERED = [
    *("shop/migrations/0001_initial.py", "shop/migrations/0002_note.py", "blog/migrations/0001_initial.py"),
    *(
        "db/migrate/20240101_a.rb",
        "db/migrate/20240202_b.rb",
        "sql/migrations/09_a.up.sql",
        "sql/migrations/10_b.up.sql",
    ),
    *("Migrations/2024_Add.cs", "Migrations/2025_AddNote.cs", "Migrations/ShopModelSnapshot.cs"),
]


@pytest.mark.parametrize(
    ("back", "forward"),
    [
        ("python manage.py migrate shop 0001", "python manage.py migrate shop 0002"),
        ("django-admin migrate --noinput shop 0001_initial", "django-admin migrate --noinput blog 0001_initial"),
        ("./manage.py migrate shop 0001 --database other", "./manage.py migrate shop 0002 --database other"),
        ("./manage.py migrate auth 0002", "./manage.py migrate auth"),
        ("./manage.py migrate shop --noinput 0001", './manage.py migrate shop --database "$DB"'),
        ("migrate --a goto --b 9", "migrate --a up"),
        ('./manage.py migrate shop "$(cat version)"', "./manage.py migrate shop -v 0"),
        ("bin/rails db:migrate VERSION=20240101 db:seed", "bin/rails db:migrate VERSION=20240202 db:seed"),
        ("VERSION=20240101 rake db:migrate", "VERSION=20240202 rake db:migrate"),
        ("rails db:migrate VERSION=0", "VERSION=20240101 rails db:migrate:status"),
        ("migrate -path sql/migrations goto 9", "migrate -path sql/migrations up"),
        ("rails db:migrate:primary VERSION=0", "rails db:migrate VERSION="),
        ("dotnet ef database update 0 -- AddNote", "dotnet ef database update -- --environment Development"),
        ("dotnet ef database update add --runtime linux-x64", "dotnet ef database update addnote --runtime linux-x64"),
        ("dotnet ef database update Add", "dotnet ef database update AddNote"),
        ("dotnet ef database update Add --project Shop", "dotnet ef database update --project Shop"),
    ],
)
def test_migrating_to_a_named_version_is_held_unless_that_is_the_latest(shop, back, forward):
    write(shop, dict.fromkeys(NUMBERED, ""))
    assert "undoes any migrations after" in Actor(shop).ask(back)
    assert not Actor(shop).ask(forward)


@pytest.mark.parametrize(
    ("line", "settings"),
    [
        ("source .env.prod && python manage.py migrate", SETTINGS),
        ("uv run --env-file .env.prod manage.py migrate", SETTINGS),
        ("export $(cat .env.prod | xargs) && python manage.py migrate", SETTINGS),
        ("doppler run --config prd -- python manage.py migrate", SETTINGS),
        ("python other/manage.py migrate", SETTINGS),
        ("python manage.py migrate --configuration Prod", SETTINGS),
        ("python manage.py migrate --database other", SETTINGS),
        ("cp shop/prod.py shop/settings.py && python manage.py migrate", SETTINGS),
        ("git switch spike && python manage.py migrate", SETTINGS),
        ("DB_URL=postgresql://db1/shop alembic upgrade head", SETTINGS),
        ("python manage.py migrate", SETTINGS.replace("'default'", "'cache'")),
    ],
    ids=lambda value: value[:30],
)
def test_the_agents_sqlite_file_spares_no_line_that_may_reach_another_database(shop, line, settings):
    with_own_database(shop, settings)
    write(shop, {".env.prod": "export DJANGO_SETTINGS_MODULE=shop.prod\n"})
    assert "coupons" in Actor(shop).ask(line)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "Windows"])
@pytest.mark.parametrize(
    ("line", "name", "table", "column"),
    [
        (
            "./manage.py makemigrations && ./manage.py migrate",
            "my shop/models.py",
            "class {}(models.Model):",
            "    {} = models.CharField(max_length=9)",
        ),
        (
            "alembic revision -m Tidy --autogenerate; alembic upgrade head",
            "app/models/user.py",
            "class {}(Base):",
            "    {}: Mapped[str] = mapped_column(String(9))",
        ),
        (
            "flask db migrate && flask db upgrade",
            "models.py",
            "class {}(db.Model):",
            "    {} = db.Column(db.String(9))",
        ),
        (
            "npx drizzle-kit generate && npx drizzle-kit migrate",
            "src/db/schema.ts",
            "export const {} = pgTable('a', {{",
            "  {}: varchar({{ length: 9 }}),",
        ),
    ],
    ids=["Django", "Alembic", "Flask", "Drizzle"],
)
def test_a_migration_that_the_line_generates_may_drop_what_has_gone_from_the_models(
    shop, line, name, table, column, saved
):
    def declare(*names, length="9"):
        lines = [(table if each.istitle() else column).format(each) for each in names]
        write(shop, {name: saved("\n".join(["", *lines, ""]).replace("9", length))})

    declare("User", "name", "bio", "Coupon")
    run(f"git add '{name}'; git commit -qm Models; git push -qf origin HEAD:main", shop)
    declare("User", "name", "bio", "Coupon", "code", length="20")
    assert not Actor(shop).ask(line)
    declare("User", "name", "Coupon", "bio")
    assert "no longer have" in Actor(shop).ask(line)
    declare("User", "name")
    held = Actor(shop).ask(line)
    assert "no longer have Coupon, bio" in held
    assert "in a line by itself" in held
    assert not Actor(shop).ask(re.split("&&|;", line)[1])


def test_only_a_line_that_really_generates_is_held_for_the_models(shop):
    write(shop, {"models.py": "bio = models.TextField()\n", "tests/test_models.py": "class A(TestBase):\n"})
    run("git add models.py tests; git commit -qm Models; : > tests/test_models.py", shop)
    assert not Actor(shop).ask("./manage.py makemigrations && ./manage.py migrate")
    write(shop, {"models.py": ""})
    assert Actor(shop).ask("./manage.py makemigrations && ./manage.py migrate")
    assert not Actor(shop).ask("./manage.py makemigrations --check --dry-run && ./manage.py migrate")
    assert not Actor(shop).ask("git commit -m 'run makemigrations' && ./manage.py migrate")
