# Set GENESIFT_API_KEY and POSTGRES_PASSWORD, for instance in a file named .env. See docs/deployment.md.
name: genesift

x-genesift: &genesift
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  volumes:
    - data:/data

x-settings: &settings
  GENESIFT_DATABASE_URL: postgresql://genesift@postgres/genesift
  GENESIFT_BROKER_URL: redis://redis:6379/0
  # Outside the URL, a password needs no escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
  # Passed on if they are set.
  GENESIFT_STORAGE_URL:
  GENESIFT_WEBHOOK_HOSTS:
  GENESIFT_WEBHOOK_SECONDS:
  GENESIFT_WEBHOOK_CA_FILE:
  GENESIFT_TRUSTED_PROXIES:
  GENESIFT_ROOT_PATH:
  GENESIFT_RETENTION_DAYS:
  GENESIFT_LOG_LEVEL:
  GENESIFT_MAX_ACTIVE_JOBS:
  GENESIFT_MAX_UPLOAD_BYTES:
  GENESIFT_MAX_SAMPLES:
  GENESIFT_MAX_FEATURES:
  GENESIFT_MAX_VALUES:
  GENESIFT_MAX_MODEL_BYTES:
  GENESIFT_READ_PROCESSES:
  GENESIFT_READ_SECONDS:
  GENESIFT_READ_MEMORY_BYTES:
  GENESIFT_REQUEST_PROCESSES:
  GENESIFT_REQUEST_SECONDS:
  GENESIFT_REQUEST_MEMORY_BYTES:
  GENESIFT_UPLOAD_SECONDS:
  GENESIFT_MAX_WORKER_DEATHS:
  GENESIFT_LEASE_SECONDS:
  GENESIFT_UNIT_SECONDS:
  GENESIFT_UNIT_MEMORY_BYTES:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_ENDPOINT_URL:
  AWS_DEFAULT_REGION:

services:
  api:
    <<: *genesift
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *settings
      GENESIFT_API_KEY: ${GENESIFT_API_KEY:?set GENESIFT_API_KEY}
    ports:
      - ${GENESIFT_BIND:-127.0.0.1}:${GENESIFT_PORT:-8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 5s
      start_period: 30s
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  worker:
    <<: *genesift
    command: [worker]
    environment: *settings
    # Whether it reaches its broker. The API's /readyz says whether work is being taken.
    healthcheck:
      test: [CMD, python, -c, "import os, redis; redis.from_url(os.environ['GENESIFT_BROKER_URL']).ping()"]
    depends_on:
      api: {condition: service_healthy}

  redis:
    image: redis:7-alpine
    # Messages only wake workers, so none needs saving.
    command: [redis-server, --save, ""]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: genesift
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, genesift]
      interval: 5s

volumes:
  data:
  postgres:
