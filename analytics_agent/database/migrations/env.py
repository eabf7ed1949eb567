from alembic import context

context.configure(context.config.attributes["connection"], version_table_schema="public")
context.run_migrations()
