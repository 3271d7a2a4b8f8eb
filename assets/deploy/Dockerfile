# From the repository's root: docker build -f assets/deploy/Dockerfile -t testledger .
FROM rust:1-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv && python3 -m venv /tools
ENV PATH=/tools/bin:$PATH
COPY . /source
WORKDIR /source
# The release archive holds the clients that the server hands out.
RUN pip install -r server/packaging/requirements.txt \
    && server/packaging/release.sh \
    && mkdir /prefix \
    && tar -xzf dist/testledger-[0-9]*.tar.gz --strip-components=1 -C /prefix

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 testledger \
    && install -d -o testledger /data
COPY --from=build /prefix/bin/ /usr/local/bin/
USER testledger
ENV TESTLEDGER_DATA=/data TESTLEDGER_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["testledger"]
CMD ["serve"]
