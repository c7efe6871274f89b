name: collolab

services:
  web:
    build: ..
    restart: unless-stopped
    environment:
      COLLOLAB_PUBLIC_URL: ${COLLOLAB_PUBLIC_URL:?Set it to the address that raters will use}
      DATABASE_URL: postgres://collolab:${POSTGRES_PASSWORD:?Choose one of letters and digits}@database/collolab
    # Only the proxy on this machine may reach it.
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["files:/data"]
    depends_on:
      database: { condition: service_healthy }

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: collolab
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "collolab"]
      interval: 5s

volumes:
  files:
  database:
