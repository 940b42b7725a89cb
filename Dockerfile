FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN sh cmd/wisp/packaging/build.sh /image/usr/bin/wisp && install -d -m 700 /volume

FROM scratch
COPY --from=build /image /
# A new volume takes this folder's owner.
COPY --from=build --chown=65532:65532 /volume /wisp
ENV PATH=/usr/bin
USER 65532:65532
WORKDIR /wisp
VOLUME /wisp
EXPOSE 6113 8080
ENTRYPOINT ["wisp"]
CMD ["run"]
