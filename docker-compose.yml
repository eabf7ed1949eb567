# PostgreSQL, prepared for analytics-agent; with `--profile http`, the MCP server on it too.
# See docs/deployment.md.
name: analytics-agent

services:
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the superuser}
      ANALYTICS_OWNER_PASSWORD: ${ANALYTICS_OWNER_PASSWORD:?choose a password for analytics_owner}
    command: postgres -c jit=off
    shm_size: 1gb # parallel queries share memory there
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - postgres:/var/lib/postgresql
      - ./db_init:/docker-entrypoint-initdb.d:ro
    healthcheck:
      # Over TCP, which opens only once db_init has run.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 2s
      retries: 30

  server:
    profiles: [http]
    build: .
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      ANALYTICS_AGENT_DATABASE_URL: postgresql://analytics_owner@postgres/analytics
      PGPASSWORD: ${ANALYTICS_OWNER_PASSWORD} # in the URL, it would need escaping
      ANALYTICS_AGENT_TOKEN: ${ANALYTICS_AGENT_TOKEN:-}
      ANALYTICS_AGENT_ALLOWED_HOSTS: ${ANALYTICS_AGENT_ALLOWED_HOSTS:-}
    ports:
      - 127.0.0.1:${MCP_PORT:-8750}:8750
    volumes:
      - ${DATA_FOLDER:-./data}:/data:ro
      - server:/var/lib/analytics-agent
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

volumes:
  postgres:
  server:
