# Build from the project's root:  docker build -f deploy/Dockerfile -t antfacets .

FROM python:3.11-slim AS build
# pycld2 has no wheel for arm64 or Python 3.14, so pip compiles it there. The compiler stays in this stage.
RUN apt-get update && apt-get install --yes --no-install-recommends g++
WORKDIR /src
COPY pyproject.toml README.md ./
COPY clustering clustering
COPY sidecar sidecar
RUN python -m venv /opt/antfacets && /opt/antfacets/bin/pip install --no-cache-dir '.[aws]'

FROM python:3.11-slim
COPY --from=build /opt/antfacets /opt/antfacets
COPY deploy/entrypoint.sh /opt/antfacets/entrypoint.sh

# numba keys its cache by CPU. A fixed target makes the kernels fit every host, and not only the one that built them.
ENV PATH=/opt/antfacets/bin:$PATH \
    NUMBA_CPU_NAME=generic \
    NUMBA_CPU_FEATURES="" \
    NUMBA_CACHE_DIR=/tmp/kernels \
    HOME=/tmp \
    ANTFACETS_HOST=0.0.0.0
RUN NUMBA_CACHE_DIR=/opt/antfacets/kernels python -c "import clustering; clustering.warm_up()" \
    && chmod -R a+rX /opt/antfacets/kernels /opt/antfacets/entrypoint.sh
# For the profile. A new volume that is mounted here takes this owner.
RUN install -d -m 750 -o 65532 -g 65532 /var/lib/antfacets

# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
EXPOSE 9280
HEALTHCHECK --interval=15s --timeout=5s --start-period=180s \
    CMD ["python", "-c", "import os, socket; socket.create_connection(('127.0.0.1', os.getenv('ANTFACETS_PORT', '9280')), 3)"]
ENTRYPOINT ["sh", "/opt/antfacets/entrypoint.sh"]
CMD ["serve"]
