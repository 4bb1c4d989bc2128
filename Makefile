# Checks against a real model; see docs/evaluation.md. .ci/run has all the others.

SERVER ?= llama.cpp
ARGS ?=

.PHONY: help agentd test-model eval bench

help:
	@echo "make test-model [SERVER=ollama]   setup, doctor and a task against a small local model"
	@echo "make eval [ARGS='-steps 10']      the evaluation, against the configured model"
	@echo "make bench [ARGS='-rounds 3']     agentd beside Codex CLI and opencode, against a scripted model"

agentd:
	CGO_ENABLED=0 go build -o agentd ./cmd/agentd

test-model: agentd
	test/realmodel/serve $(SERVER) test/realmodel/check ./agentd

eval: agentd
	go run ./test/eval -agentd ./agentd $(ARGS)

bench: agentd
	go run ./test/bench -agentd ./agentd $(ARGS)
