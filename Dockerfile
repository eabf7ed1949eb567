# The MCP server over HTTP, for an external PostgreSQL. Compose's `http` profile builds it.
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/app uv sync --frozen --no-dev --no-editable --compile-bytecode

FROM ${BASE}
COPY --from=build /app /app
RUN install --directory --owner 10001 /var/lib/analytics-agent
USER 10001
ENV PATH=/app/bin:$PATH \
    HOME=/var/lib/analytics-agent \
    ANALYTICS_AGENT_HOME=/var/lib/analytics-agent/home \
    ANALYTICS_AGENT_CACHE=/var/lib/analytics-agent/cache
EXPOSE 8750
HEALTHCHECK --interval=10s \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8750/readyz')"]
CMD ["analytics-agent", "serve", "--http", "--host", "0.0.0.0", "/data"]
