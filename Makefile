TOOLS := $(shell .ci/tools dir)
TOOL_PATH := $(TOOLS)/bin:$(TOOLS)/npm-full/node_modules/.bin:$(TOOLS)/npm/node_modules/.bin
WITH_TOOLS := PATH="$(TOOL_PATH):$$PATH" NODE_PATH="$(TOOLS)/npm/node_modules" BOTMUX_TEST_STRICT=1
SIMULATION := TestEveryMessageIsSubmittedAtMostOnceAndSettledExactlyOnce|TestTheSimulationCatchesPlantedBugs
FLOOD := TestLongFloodOfAPlainPtyGrowsNothing|TestAHugeForwardIsRefusedAsItIsRead
# The linter has already run vet.
GO_TEST := go test -vet=off -race -count=1 -skip '$(SIMULATION)|$(FLOOD)'

.PHONY: simulate dist test-systemd test test-full soak bench lint lint-go lint-js tools path

# Installs what is missing, then runs the linters and the tests.
test: lint simulate
	$(WITH_TOOLS) $(GO_TEST) -timeout 45m ./...

# The same, with every scenario on every real CLI, and e2e once more with the race detector in the binary too. The two 100 MB floods measure memory, which the race detector would multiply.
test-full: lint simulate
	@.ci/tools full
	$(WITH_TOOLS) BOTMUX_TEST_FULL=1 $(GO_TEST) -timeout 90m ./...
	$(WITH_TOOLS) BOTMUX_TEST_RACE=1 $(GO_TEST) -timeout 45m ./e2e
	$(WITH_TOOLS) BOTMUX_TEST_FULL=1 go test -count=1 -run '$(FLOOD)' ./terminal/web ./e2e

# It has one goroutine, so the race detector would only make it several times slower.
simulate:
	CGO_ENABLED=0 go test -count=1 -run '$(SIMULATION)' ./session

# Runs the service under a private user systemd. It needs root, for a mount namespace and a control group.
test-systemd: tools
	$(WITH_TOOLS) go test -count=1 -tags systemd ./e2e -run Systemd

# Static binaries for Linux and macOS, with licences and checksums, in dist/.
dist:
	.ci/dist

# Measures what docs/performance.md reports, on a release as it is installed. Linux only. One part: make bench BENCH=Latency
BENCH ?= .
bench: tools
	TARGETS=linux/$$(go env GOARCH) .ci/dist
	dir=$$(mktemp -d) && trap 'rm -r "$$dir"' EXIT && tar -xzf dist/*.tar.gz -C "$$dir" --strip-components 1 && chmod 755 "$$dir" && \
	$(WITH_TOOLS) BOTMUX_TEST_BINARY="$$dir/botmux" go test -timeout 90m -run '^$$' -bench '$(BENCH)' -benchtime 1x ./e2e

# Kills the daemon 1,000 times.
soak: tools
	$(WITH_TOOLS) BOTMUX_TEST_FULL=1 BOTMUX_SOAK=1000 go test -count=1 -timeout 6h -v ./e2e -run Chaos

lint: lint-go lint-js

# Without cgo, it compiles what the simulation and e2e's binary then reuse.
lint-go: tools
	$(WITH_TOOLS) CGO_ENABLED=0 golangci-lint run --allow-serial-runners

lint-js: tools
	$(WITH_TOOLS) eslint --config .ci/eslint.config.cjs --max-warnings 0 .
	$(WITH_TOOLS) tsc --project .ci/tsconfig.json

tools:
	@.ci/tools install

# For a plain `go test` with the pinned tools: eval "$(make -s path)"
path:
	@echo 'export PATH="$(TOOL_PATH):$$PATH"'
