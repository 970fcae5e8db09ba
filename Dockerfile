# docker build -t plume .
# docker run --rm -v "$PWD:/data" --user "$(id -u):$(id -g)" plume forecast sales.csv --horizon 28
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w" -o /out/ ./cmd/plume ./cmd/plume-cluster

# The base has certificates for s3:// and a user that is not root.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/ /usr/local/bin/
WORKDIR /data
ENTRYPOINT ["plume"]
