GO      ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
LDFLAGS := -X main.version=$(VERSION)

# gotestsum runs `go test`, and ends with a list of the tests that were skipped, and why.
GOTESTSUM ?= $(GO) run gotest.tools/gotestsum@v1.13.0

.PHONY: build install dist demo test test-all lint node test-servers test-models soak fuzz conformance eval bench clean

build:
	$(GO) build -ldflags '$(LDFLAGS)' -o bin/nmcp ./cmd/nmcp

# Installs to GOBIN, or else GOPATH/bin.
install:
	$(GO) install -ldflags '$(LDFLAGS)' ./cmd/nmcp

# Archives for Linux and Windows, or for SYSTEMS, such as darwin on a Mac.
dist:
	VERSION='$(VERSION)' scripts/dist.sh $(SYSTEMS)

demo: build
	bin/nmcp demo

# The quick tier needs no program but Go. The journeys mostly wait, so more run at once than there are cores.
test:
	$(GO) test -short -parallel 8 ./...

# The race detector slows the simulator tenfold, so under it each playbook runs only one case.
test-all: export PATH := $(CURDIR)/.tools/temporal/bin:$(PATH)
test-all: test-servers node
	$(GOTESTSUM) -- -race -timeout 60m $$($(GO) list ./... | grep -v '/playbooks$$')
	$(GOTESTSUM) -- -race -timeout 20m -short ./playbooks
	$(GOTESTSUM) -- -timeout 30m ./playbooks

lint:
	@unformatted=$$(gofmt -l $$($(GO) list -f '{{.Dir}}' ./...)); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	$(GO) vet ./...
	golangci-lint run ./...
	cd bench && $(GO) vet ./... && golangci-lint run ./...

# The real MCP servers, for test-all and eval.
test-servers:
	npm install --prefix testdata/npm --no-audit --no-fund

# Node 24, for the MCP Inspector and the conformance suite.
node:
	@PATH="$$PWD/.tools/node24/bin:$$PATH" node -e 'process.exit(parseInt(process.versions.node) < 24 ? 1 : 0)' 2>/dev/null || \
		micromamba create -q -y -p "$$PWD/.tools/node24" -c conda-forge nodejs=24

# The model clients, on real servers and a tiny model. Each gets an environment of its own, since their libraries clash.
test-models:
	test -d .tools/models/ollama || micromamba create -q -y -p "$$PWD/.tools/models/ollama" -c conda-forge 'ollama=*=cpu*'
	test -d .tools/models/llama-server || micromamba create -q -y -p "$$PWD/.tools/models/llama-server" -c conda-forge 'llama.cpp=*=cpu*'
	$(GO) test ./planner/internal/provider -run TestReal -v -count=1 -real-servers "$$PWD/.tools/models"

# Simulated schedules of the engine, then real SIGKILLs of the binary.
soak:
	$(GO) test ./engine -run 'TestSimulation$$' -v -timeout 60m -schedules 100000
	NMCP_SOAK_KILLS=1000 $(GO) test ./cmd/nmcp -run TestKillSoak -count=1 -v -timeout 60m

FUZZTIME ?= 4m
fuzz:
	$(GO) test ./steps -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME) -fuzzminimizetime 10x
	$(GO) test ./internal/expression -run '^$$' -fuzz FuzzTemplate -fuzztime $(FUZZTIME) -fuzzminimizetime 10x
	$(GO) test ./schemas -run '^$$' -fuzz FuzzLoadProfile -fuzztime $(FUZZTIME) -fuzzminimizetime 10x

conformance: node
	conformance/run.sh

# Asks the configured model. EVAL='-replay eval/replies' asks none.
eval: test-servers
	$(GO) run ./eval $(EVAL)

bench: build
	cd bench && $(GO) build -o ../bin/bench . && $(GO) build -o ../bin/bench-peer ./peer
	npm install --prefix bench/langgraph --no-audit --no-fund
	bin/bench $(BENCH)

clean:
	rm -rf bin dist .tools
