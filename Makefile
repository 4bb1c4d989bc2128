# Releases (docs/install.md), and checks against a real model (docs/evaluation.md).
# .ci/run has all the other checks.

SERVER ?= llama.cpp
ARGS ?=
PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64

# With false, the build holds this machine's paths, and shares Go's cache with other builds.
TRIMPATH ?= true

VERSION := $(shell sed -n 's/^const release = "\(.*\)"/\1/p' cmd/agentd/version.go)
comma := ,

.PHONY: help agentd dist vet test-model eval bench

help:
	@echo "make dist [PLATFORMS=linux_amd64] archives, .vsix files and checksums, in dist/"
	@echo "make vet                          go vet for every platform"
	@echo "make test-model [SERVER=ollama]   setup, doctor and a task against a small local model"
	@echo "make eval [ARGS='-steps 10']      the evaluation, against the configured model"
	@echo "make bench [ARGS='-rounds 3']     agentd beside Codex CLI and opencode, against a scripted model"

agentd:
	CGO_ENABLED=0 go build -o agentd ./cmd/agentd

dist: | editors/vscode/node_modules
	@command -v goreleaser > /dev/null || { echo "make dist needs GoReleaser 2; see docs/install.md" >&2; exit 1; }
	sed 's/PLATFORMS/$(PLATFORMS:=$(comma))/' .goreleaser.yaml | \
		VERSION=$(VERSION) TRIMPATH=$(TRIMPATH) goreleaser release --config - --snapshot --clean --timeout 2h

editors/vscode/node_modules:
	npm ci --prefix editors/vscode --no-audit --no-fund

vet: $(PLATFORMS:%=vet-%)

vet-%:
	CGO_ENABLED=0 GOOS=$(word 1,$(subst _, ,$*)) GOARCH=$(word 2,$(subst _, ,$*)) go vet -trimpath=$(TRIMPATH) ./...

test-model: agentd
	test/realmodel/serve $(SERVER) test/realmodel/check ./agentd

eval: agentd
	go run ./test/eval -agentd ./agentd $(ARGS)

bench: agentd
	go run ./test/bench -agentd ./agentd $(ARGS)
