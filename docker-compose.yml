# Fewmask on PostgreSQL, Redis and Celery. docs/deployment.md explains it.
# Settings come from a file called .env beside this one.
name: fewmask

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-fewmask: &fewmask
  <<: *service
  build: .
  init: true
  env_file:
    - path: .env
      required: false
  environment:
    FEWMASK_DATA: /data
    FEWMASK_DATABASE_URL: postgresql://fewmask:${POSTGRES_PASSWORD:?set it in .env, from `openssl rand -hex 24`}@postgres/fewmask
    FEWMASK_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, from `openssl rand -hex 24`}@redis
    # A volume serves one machine. Across machines, set this to s3://bucket/prefix.
    FEWMASK_STORAGE_URL: ${FEWMASK_STORAGE_URL:-file:///files}
    FEWMASK_LOG_FORMAT: ${FEWMASK_LOG_FORMAT:-json}
    # In .env it names a folder of the host, which is mounted below.
    FEWMASK_WEIGHTS_DIR: ${FEWMASK_WEIGHTS_DIR:+/weights}
    # These may also come from the shell.
    FEWMASK_PUBLIC_URL:
    FEWMASK_ALLOWED_HOSTS:
    FORWARDED_ALLOW_IPS:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_REGION:
    AWS_ENDPOINT_URL:
    AWS_ALLOW_HTTP:
  volumes:
    - files:/files
    - &weights ${FEWMASK_WEIGHTS_DIR:-weights}:/weights
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-worker: &worker
  <<: *fewmask
  # Time to hand a running job back to the queue.
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, fewmask, check-worker]
    interval: 30s
    timeout: 20s
    start_period: 60s

services:
  postgres:
    <<: *service
    image: postgres:17-bookworm
    user: postgres
    shm_size: 256mb
    environment:
      POSTGRES_USER: fewmask
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the temporary server of the first start listens on the socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fewmask]
      interval: 5s
      start_period: 30s

  # Messages only name rows of the jobs table and are sent again if lost, so Redis stores nothing.
  redis:
    <<: *service
    image: redis:7-bookworm
    user: redis
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  migrate:
    <<: *fewmask
    command: [fewmask, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *fewmask
    command: [fewmask, serve, --host, 0.0.0.0, --port, "8000"]
    volumes:
      - data:/data
      - files:/files
      - *weights
    ports:
      - ${FEWMASK_BIND:-127.0.0.1}:${FEWMASK_PORT:-8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get('http://127.0.0.1:8000/health?ready=true', trust_env=False).raise_for_status()
      interval: 10s
      timeout: 10s
      start_period: 30s

  files:
    <<: *worker
    command: [fewmask, worker, --lane, files]

  trainer:
    <<: *worker
    command: [fewmask, worker, --lane, training]
    shm_size: 1gb

volumes:
  postgres:
  data:
  files:
  weights:
