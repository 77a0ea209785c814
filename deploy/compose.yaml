# Written by `bureau deploy`, which replaces it. Keep your own settings in another file.
name: bureau
services:
  nats:
    image: nats:2.15.3-alpine
    command:
      - --config
      - /etc/bureau/nats.conf
    volumes:
      - ./nats.conf:/etc/bureau/nats.conf:ro
      - nats:/data
    networks:
      - bus
    restart: unless-stopped
  qdrant:
    image: qdrant/qdrant:v1.18.3
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage
    networks:
      - store
    restart: unless-stopped
  apply:
    image: bureau:local
    command:
      - apply
      - --keys
      - /keys
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: on-failure
    depends_on:
      - nats
    environment:
      NATS_URL: nats://nats:4222
    networks:
      - bus
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    user: "0"
    cap_add:
      - DAC_OVERRIDE
    volumes:
      - ./keys:/keys:ro
  gateway:
    image: bureau:local
    command:
      - gateway
      - --host
      - 0.0.0.0
      - --data
      - /data
      - --archive
      - /data/archive
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped
    depends_on:
      apply:
        condition: service_completed_successfully
    environment:
      NATS_URL: nats://nats:4222
      BUREAU_STORAGE_DIR: /data
    networks:
      - bus
      - outside
    env_file: keys/env/gateway.env
    ports:
      - 127.0.0.1:7420:7420
    volumes:
      - gateway:/data
  worker-answer-validator:
    image: bureau:local
    command:
      - worker
      - --role
      - answer-validator
      - --data
      - /tmp/bureau
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped
    depends_on:
      apply:
        condition: service_completed_successfully
    environment:
      NATS_URL: nats://nats:4222
      BUREAU_ISOLATION: container
    networks:
      - bus
    env_file: keys/env/worker-answer-validator.env
    stop_grace_period: 90s
  worker-composer:
    image: bureau:local
    command:
      - worker
      - --role
      - composer
      - --data
      - /tmp/bureau
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped
    depends_on:
      apply:
        condition: service_completed_successfully
    environment:
      NATS_URL: nats://nats:4222
      BUREAU_ISOLATION: container
    networks:
      - bus
    env_file: keys/env/worker-composer.env
    stop_grace_period: 60s
  worker-indexer:
    image: bureau:local
    command:
      - worker
      - --role
      - indexer
      - --data
      - /tmp/bureau
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped
    depends_on:
      apply:
        condition: service_completed_successfully
    environment:
      NATS_URL: nats://nats:4222
      BUREAU_ISOLATION: container
      QDRANT_URL: http://qdrant:6333
    networks:
      - bus
      - store
    env_file: keys/env/worker-indexer.env
    stop_grace_period: 7230s
  worker-librarian:
    image: bureau:local
    command:
      - worker
      - --role
      - librarian
      - --data
      - /tmp/bureau
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped
    depends_on:
      apply:
        condition: service_completed_successfully
    environment:
      NATS_URL: nats://nats:4222
      BUREAU_ISOLATION: container
      QDRANT_URL: http://qdrant:6333
    networks:
      - bus
      - store
    env_file: keys/env/worker-librarian.env
    stop_grace_period: 150s
  worker-parser:
    image: bureau:local
    command:
      - worker
      - --role
      - parser
      - --data
      - /tmp/bureau
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped
    depends_on:
      apply:
        condition: service_completed_successfully
    environment:
      NATS_URL: nats://nats:4222
      BUREAU_ISOLATION: container
    networks:
      - bus
    env_file: keys/env/worker-parser.env
    stop_grace_period: 3630s
networks:
  bus:
    internal: true
  store:
    internal: true
  outside: {}
volumes:
  nats: {}
  gateway: {}
  qdrant: {}
