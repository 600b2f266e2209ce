# Only BuildKit sets BUILDPLATFORM, TARGETOS and TARGETARCH. Without it, the image is for the machine that builds it.
FROM --platform=${BUILDPLATFORM:-linux} golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
# For `baton version`, since .git is not sent to the builder.
ARG VERSION COMMIT
RUN stamp=$(go list ./internal/base/version) && CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -ldflags="-s -w -X $stamp.number=$VERSION -X $stamp.commit=$COMMIT" -o /out/usr/local/bin/baton ./cmd/baton
RUN mkdir -p /out/tmp /out/data /out/usr/share/doc/baton && cp LICENSE /out/usr/share/doc/baton/
RUN go run ./dev/release notices ${TARGETOS:-linux}/${TARGETARCH:-$(go env GOARCH)} > /out/usr/share/doc/baton/THIRD-PARTY-NOTICES.txt

# The binary carries the web apps and the time zones. Webhooks and sign-in need the root certificates.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /usr/share/doc/ca-certificates/copyright /usr/share/doc/ca-certificates/
COPY --from=build /out/usr /usr
COPY --from=build --chown=65532:65532 /out/tmp /tmp
COPY --from=build --chown=65532:65532 /out/data /data
ENV PATH=/usr/local/bin BATON_LISTEN=0.0.0.0:8080
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["baton"]
CMD ["up", "--data", "/data"]
