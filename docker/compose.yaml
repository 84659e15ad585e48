# One index on SQLite, and the gateway.
services:
  first-start:
    extends: {file: services.yaml, service: first-start}

  index:
    extends: {file: services.yaml, service: index}
    depends_on:
      first-start: {condition: service_completed_successfully}
    volumes: ["data:/data"]
    ports: ["${BIND_ADDRESS:-127.0.0.1}:${INDEX_PORT:-8403}:8403"]

  gateway:
    extends: {file: services.yaml, service: gateway}
    depends_on:
      index: {condition: service_healthy}
    environment:
      REMORA_ADDRESS: index:8403

volumes:
  access:
  data:
  models:
