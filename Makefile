# Only `lint` and `generate` need tools; they are built from source into BIN.
BIN ?= $(CURDIR)/.bin
export PATH := $(BIN):$(PATH)

GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
PACKAGES := $(addsuffix /...,$(shell go list -m))

.PHONY: build run test lint generate

build:
	go build -o bin/baton ./cmd/baton

run: build
	bin/baton demo

test:
	go test $(PACKAGES)

lint: $(BIN)/golangci-lint $(BIN)/buf
	golangci-lint run $(addsuffix /...,$(shell go list -m -f '{{.Dir}}'))
	buf lint
	buf format --diff --exit-code

generate: $(BIN)/buf
	buf format --write
	buf generate

$(BIN)/buf:
	cd tools && GOWORK=off GOBIN=$(BIN) go install tool

$(BIN)/golangci-lint:
	GOBIN=$(BIN) go install $(GOLANGCI_LINT)
