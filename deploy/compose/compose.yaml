# A whole site on one host. See docs/deploy.md.
name: stoveops

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # which rotates its files

x-stoveops: &stoveops
  <<: *service
  image: stoveops
  pull_policy: never
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  env_file: .env # for a PLC's password, mail and the other settings
  environment:
    DATABASE_URL: postgres://stoveops:${POSTGRES_PASSWORD:?Set it in .env}@postgres/stoveops
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379/0
    STOVEOPS_HOSTS: ${STOVEOPS_HOSTS:?Set it in .env}
    STOVEOPS_PROXIES: &proxy_address 172.30.83.2
    STOVEOPS_TLS: "1"
  volumes:
    - home:/var/lib/stoveops
    - ./site:/etc/stoveops/site:ro
  depends_on:
    init: { condition: service_completed_successfully }
    redis: { condition: service_started }

services:
  init:
    <<: *stoveops
    build: { context: ../.., dockerfile: deploy/compose/Dockerfile }
    command: init
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *stoveops
    command: serve --host 0.0.0.0 --port 8000
    deploy: { replicas: 2 }
    networks: [default, front]

  collector:
    <<: *stoveops
    command: collect

  control:
    <<: *stoveops
    command: worker control
    deploy: { replicas: 2 }

  batch:
    <<: *stoveops
    command: worker batch

  proxy:
    <<: *service
    image: nginx:1.28
    ports: ["80:80", "443:443"]
    networks:
      front: { ipv4_address: *proxy_address }
    volumes:
      - ../nginx/stoveops.conf:/etc/nginx/conf.d/default.conf:ro
      - ./servers.conf:/etc/nginx/conf.d/servers.conf:ro
      - ./tls:/etc/stoveops/tls:ro

  postgres:
    <<: *service
    image: postgres:15
    environment:
      POSTGRES_USER: stoveops
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    command: postgres -c max_connections=200
    shm_size: 256mb
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the server that first creates the database listens only on its socket.
      test: pg_isready --host 127.0.0.1 --username stoveops
      interval: 2s
      retries: 60

  redis:
    <<: *service
    image: redis:7
    command: [redis-server, /etc/redis.conf, --requirepass, "${REDIS_PASSWORD:?Set it in .env}"]
    volumes: ["../redis.conf:/etc/redis.conf:ro"]

networks:
  front:
    ipam:
      # Other containers get addresses from the upper half, and so never take the proxy's.
      config: [{ subnet: 172.30.83.0/24, ip_range: 172.30.83.128/25 }]

volumes:
  database:
  home:
