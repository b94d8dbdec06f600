# Gives the API and the trainer NVIDIA GPUs. To use it, put this line in .env:
# COMPOSE_FILE=docker-compose.yml:docker-compose.gpu.yml
x-gpus: &gpus
  deploy:
    resources:
      reservations:
        devices:
          - driver: nvidia
            count: all
            capabilities: [gpu]

services:
  api: *gpus
  trainer: *gpus
