# From the top of the repository:
#   docker build -f deploy/Dockerfile -t sitemill .
#   docker build -f deploy/Dockerfile -t sitemill-browser --target browser .
# BASE needs Python 3.11 or later with venv, and for the target `browser` it has to be Debian.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
ENV UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never UV_CONSTRAINT=constraints.txt VIRTUAL_ENV=/opt/sitemill
COPY constraints.txt pyproject.toml ./
RUN python3 -m venv /opt/uv \
    && /opt/uv/bin/pip install --no-cache-dir --constraint constraints.txt uv \
    && python3 -m venv --without-pip /opt/sitemill \
    && /opt/uv/bin/uv pip install --compile-bytecode --requirements pyproject.toml
COPY LICENSE README.md ./
COPY shared shared
COPY services services
RUN /opt/uv/bin/uv pip install --compile-bytecode --no-deps .

FROM build AS build-browser
RUN /opt/uv/bin/uv pip install --compile-bytecode --requirements pyproject.toml --extra browser

FROM ${BASE} AS runtime
# The root may be read-only, so the standard library is compiled now, and all that is written goes to /tmp.
# A new volume takes its owner from the folder that it is mounted on.
RUN python3 -m compileall -q -x '/(tests?|lib2to3|idlelib|site-packages)/' \
        "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
    && echo 'sitemill:x:10001:10001::/tmp:/usr/sbin/nologin' >>/etc/passwd \
    && echo 'sitemill:x:10001:' >>/etc/group \
    && install -d -o 10001 -g 10001 /secrets /work
COPY deploy/compose/ /usr/local/bin/
ENV PATH=/opt/sitemill/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp
WORKDIR /work
EXPOSE 8080 9090

FROM runtime AS browser
# Playwright's Node.js needs libatomic1. tini reaps the processes that a killed browser leaves behind.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        chromium fonts-dejavu-core libatomic1 tini \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
COPY --from=build-browser /opt/sitemill /opt/sitemill
USER 10001:10001
ENTRYPOINT ["tini", "-s", "--", "sitemill"]
CMD ["--help"]

FROM runtime AS sitemill
COPY --from=build /opt/sitemill /opt/sitemill
USER 10001:10001
ENTRYPOINT ["sitemill"]
CMD ["--help"]
