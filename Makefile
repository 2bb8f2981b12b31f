# `make serve` builds the site and serves it. `make help` lists the rest.

PORT ?= 8080
TEST_PORT ?= 8181
CLANG ?= yes
TARGET ?= ir
MINUTES ?= 15
WEB_CRATES = --package passlens-page --package passlens-worker --package passlens-core-worker --package passlens-tools-worker \
	--package passlens-python-worker --package passlens-lesson-reader
BUILD = node scripts/build.mjs $(if $(filter no,$(CLANG)),--without-clang)
PLAYWRIGHT = TEST_PORT=$(TEST_PORT) npx playwright test
NPM = node_modules/.package-lock.json

need = @command -v $(1) >/dev/null || { echo "error: $(1) was not found. $(2)" >&2; exit 1; }

.PHONY: serve site dist screenshot test dev-site dev e2e bench bench-page fuzz lint lint-web help tools

serve: site ## Build the site and serve it on 127.0.0.1:PORT
	node scripts/serve.mjs dist $(PORT)

site: $(NPM) ## Build the site into dist/. CLANG=no leaves clang out
	$(BUILD) --out dist

dist: site ## Build the site, and pack it as target/passlens-site.tar.gz
	tar -czf target/passlens-site.tar.gz -C dist .

test: site ## Run the Rust tests, and the browser tests on dist/
	cargo test
	SITE=dist $(PLAYWRIGHT)

dev-site: $(NPM) ## Build the site quickly and unoptimized, into target/site
	$(BUILD) --dev --out target/site

dev: dev-site ## Serve that build
	node scripts/serve.mjs target/site $(PORT)

e2e: dev-site ## Run the browser tests on that build. ONLY=links picks files by name
	$(if $(PASSLENS),,cargo build --package passlens)
	SITE=target/site $(PLAYWRIGHT) $(ONLY)

screenshot: dev-site ## Take the README's picture
	SITE=target/site TASK=screenshot $(PLAYWRIGHT)

bench-page: site ## Measure the page beside opt-22. MODULE=FILE.ll adds a large module
	$(if $(PASSLENS),,cargo build --release --package passlens)
	PASSLENS=$(or $(PASSLENS),target/release/passlens) SITE=dist TASK=bench $(PLAYWRIGHT)
	PASSLENS=$(or $(PASSLENS),target/release/passlens) SITE=dist TASK=bench-tabs $(PLAYWRIGHT)

bench: ## Measure beside opt-22 and llc-22, and on inputs that grow. docs/performance.md has the method
	$(call need,opt-22,Install LLVM 22: apt-get install llvm-22 clang-22 time)
	cargo bench --package passlens --bench beside_llvm --bench growth --bench long_log --bench class
	cargo bench --package passlens-passes --bench memory_ssa
	$(MAKE) bench-page MODULE=target/tmp/lua.ll

# A target may run a script four times, and the clock ends each run only after 20 seconds.
fuzz: ## Fuzz TARGET (ir, repair, log, pipeline, link, lesson, script, assignment or submission) for MINUTES
	$(call need,cargo-fuzz,Install it: cargo install cargo-fuzz)
	node fuzz/seed.mjs
	cargo fuzz run --sanitizer none --features link --target-dir target/fuzz $(TARGET) -- \
		-max_total_time=$$(($(MINUTES) * 60)) -timeout=120 -max_len=8000

lint: lint-web ## Check formatting and run every linter
	cargo fmt --all --check
	cargo clippy --all-targets --features passlens-fuzz/targets -- -D warnings

lint-web: $(NPM) ## Run only the linters of the page
	node scripts/cargo-wasm.mjs clippy $(WEB_CRATES) -- -D warnings
	npx eslint .
	npx tsc
	npx tsc --project web/service-worker

help:
	@awk -F ':.*## ' 'NF == 2 && /^[a-z]/ { printf "make %-11s %s\n", $$1, $$2 }' Makefile

tools:
	$(call need,npm,Install Node.js 20 or later from https://nodejs.org.)
	$(call need,cargo,Install Rust from https://rustup.rs.)

$(NPM): package-lock.json | tools
	npm ci --no-audit --no-fund --ignore-scripts
