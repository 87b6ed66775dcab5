# From the repository's root: docker build -f deploy/Dockerfile -t rota .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /rota && mkdir -m 0700 /rota/data

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /rota/bin/rota /usr/local/bin/rota
COPY --from=build --chown=65532:65532 /rota/data /var/lib/rota
USER 65532:65532
ENV ROTA_DATA=/var/lib/rota ROTA_LOG_FORMAT=json
VOLUME /var/lib/rota
EXPOSE 7682 9682
ENTRYPOINT ["/usr/local/bin/rota"]
CMD ["serve"]
