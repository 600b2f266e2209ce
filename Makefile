# `build`, `run` and `test` need only Go. The other targets also need Node.js, and install their tools into BIN.
BIN ?= $(CURDIR)/.bin
export PATH := $(BIN):$(PATH)

GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
MODULES := $(addsuffix /...,$(shell go list -m -f '{{.Dir}}'))

.PHONY: build run test lint generate

build:
	go build -o bin/baton ./cmd/baton

run: build
	bin/baton demo

# The test cache cannot see the sources of the binary that e2e builds.
test:
	go test -count=1 $(MODULES)

lint: $(BIN)/golangci-lint $(BIN)/buf
	golangci-lint run $(MODULES)
	buf lint
	buf format --diff --exit-code

generate: $(BIN)/buf
	buf format --write
	buf generate

web/node_modules: web/package-lock.json
	cd web && npm ci --ignore-scripts --no-audit --no-fund

$(BIN)/buf:
	$(MAKE) web/node_modules
	mkdir -p $(BIN) && ln -sf $(CURDIR)/web/node_modules/.bin/buf $@

$(BIN)/golangci-lint:
	GOBIN=$(BIN) go install $(GOLANGCI_LINT)
