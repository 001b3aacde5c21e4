# From the repository's root: docker build --file deploy/Dockerfile --tag endcap .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim
# The authorities are for TLS to the stores, and curl is for the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -r /var/lib/apt/lists \
    && useradd --uid 10001 endcap
COPY --from=build /usr/local/bin/endcap /usr/local/bin/
USER 10001
ENV ENDCAP_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=5s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["endcap"]
CMD ["serve"]
