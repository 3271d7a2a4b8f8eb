# From the repository's root: docker build -f assets/deploy/Dockerfile -t testledger .
FROM rust:1-bookworm AS build
COPY . /source
WORKDIR /source
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 testledger \
    && install -d -o testledger /data
COPY --from=build /source/target/release/testledger /usr/local/bin/
USER testledger
ENV TESTLEDGER_DATA=/data TESTLEDGER_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["testledger"]
CMD ["serve"]
