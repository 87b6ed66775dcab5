# Two daemons on one PostgreSQL. From this directory:
#
#   export POSTGRES_PASSWORD=$(openssl rand -hex 16)
#   ./certificates tls localhost
#   docker compose up --detach --build
#   export ROTA_ADDR=https://localhost:7682,https://localhost:7683 ROTA_CA=$PWD/tls/ca.crt
#   export ROTA_TOKEN=$(docker compose exec first rota token issue --role owner)
name: rota

x-daemon: &daemon
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  image: rota
  environment:
    # The database is reachable only on the internal network below.
    ROTA_STORE: postgres://rota@database/rota?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    ROTA_LISTEN: 0.0.0.0:7682
    ROTA_METRICS_LISTEN: 0.0.0.0:9682
    ROTA_TLS_CERT: /run/secrets/tls.crt
    ROTA_TLS_KEY: /run/secrets/tls.key
  secrets: [tls.crt, tls.key]
  networks: [default, store]
  depends_on:
    database:
      condition: service_healthy
  healthcheck:
    test: [CMD, rota, goal, list]
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  first:
    <<: *daemon
    ports: ["127.0.0.1:7682:7682"]
    volumes: ["first:/var/lib/rota"]
  second:
    <<: *daemon
    ports: ["127.0.0.1:7683:7682"]
    volumes: ["second:/var/lib/rota"]
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: rota
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    networks: [store]
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, rota]
      interval: 2s
    restart: unless-stopped

networks:
  store:
    internal: true

secrets:
  tls.crt:
    file: tls/tls.crt
  tls.key:
    file: tls/tls.key

volumes:
  first:
  second:
  database:
