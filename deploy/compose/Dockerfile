# Built from the top of the repository: see compose.yaml.
FROM python:3.11-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/stoveops && /opt/stoveops/bin/pip install --no-cache-dir '/source[train]'

FROM python:3.11-slim-bookworm
COPY --from=build /opt/stoveops /opt/stoveops
RUN useradd --uid 1000 --create-home --home-dir /var/lib/stoveops stoveops \
    && chmod 700 /var/lib/stoveops
USER stoveops
ENV PATH=/opt/stoveops/bin:$PATH STOVEOPS_HOME=/var/lib/stoveops PYTHONUNBUFFERED=1
ENTRYPOINT ["stoveops"]
