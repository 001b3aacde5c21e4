# Endcap with its two stores, on one host. See docs/operations.md.
name: endcap

services:
  endcap:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Every setting of docs/configuration.md can go there.
    env_file: .env
    environment:
      DATABASE_URL: postgresql://endcap:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/endcap
      REDIS_URL: redis://redis
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started
    restart: unless-stopped
    stop_grace_period: 35s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: endcap
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that first sets up the database does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=endcap]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    # All that it holds is rebuilt from Postgres.
    command: [redis-server, --save, ""]
    restart: unless-stopped

volumes:
  postgres:
