# One image runs the API, the migrations and every worker. PyPI's PyTorch brings its own CUDA libraries,
# so it also trains on a GPU wherever the NVIDIA Container Toolkit is installed.
FROM python:3.11-slim-bookworm AS build
COPY . /source
WORKDIR /source
RUN --mount=type=cache,target=/root/.cache \
    pip install --constraint requirements-lock.txt uv \
    && python -m venv /opt/fewmask \
    && uv pip install --python /opt/fewmask --link-mode copy --compile-bytecode \
        --constraints requirements-lock.txt --build-constraints requirements-lock.txt ".[dicom,video]"

FROM python:3.11-slim-bookworm
# Long GPU jobs compile their network, and Triton needs a C compiler for that.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from the folder that it is mounted over.
RUN useradd --uid 10001 --create-home fewmask \
    && install -d -o fewmask -g fewmask -m 700 /data /files /weights
COPY --from=build /opt/fewmask /opt/fewmask
ENV PATH=/opt/fewmask/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    FEWMASK_DATA=/data \
    HF_HOME=/weights
USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["fewmask", "serve", "--host", "0.0.0.0"]
