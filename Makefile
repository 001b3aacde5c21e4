.PHONY: demo test test-ui lint lint-ui trials faults bench bench-ui trials-platforms servers node node24 browser stand-in platforms

# ENDCAP_TEST_BINARY names a binary to test in place of Cargo's build.
binary = $(abspath $(or $(ENDCAP_TEST_BINARY),$(or $(CARGO_TARGET_DIR),target)/$1/endcap))

# JavaScript and TypeScript outside ui/.
scripts = tests/shopify/*.js tests/platforms/*/*.js examples/*/*.ts

demo: servers
	cargo run --release --locked -- demo

test: servers stand-in
	cargo test --locked
	$(MAKE) test-ui

test-ui: servers browser stand-in
	cargo build --locked
	cd ui && ENDCAP_TEST_BINARY=$(call binary,debug) npm test

lint: lint-ui
	scripts/safeguards --find
	cargo fmt --check
	cargo clippy --locked --all-targets --all-features -- -D warnings
	@# --all-targets leaves out a test that is not run by default.
	cargo clippy --locked --test trials --all-features -- -D warnings

lint-ui: ui/node_modules
	cd ui && npm run lint && npm run check-built
	ui/node_modules/.bin/prettier --config ui/.prettierrc.json --check $(scripts) examples/*/*.css
	ui/node_modules/.bin/eslint --config ui/eslint.config.js --max-warnings 0 $(scripts)

trials: servers
	@scripts/install openssl pgbouncer schemathesis valkey
	cargo test --locked --test trials -- --test-threads 1
	ENDCAP_IDLE_SECONDS=60 cargo test --locked --test it -- an_idle_service
	$(MAKE) trials-platforms

trials-platforms: servers browser platforms
	cargo build --locked
	cd ui && ENDCAP_TEST_BINARY=$(call binary,debug) npm run trials

faults: export OPERATIONS ?= 100000
faults: servers
	cargo build --release --locked
	ENDCAP_TEST_BINARY=$(call binary,release) cargo test --locked --test trials -- faults:: --nocapture

bench: servers stand-in browser
	@scripts/install meilisearch nginx wrk
	cargo bench --locked --bench '*'
	$(MAKE) bench-ui

bench-ui: servers browser platforms
	cargo build --release --locked
	cd ui && ENDCAP_TEST_BINARY=$(call binary,release) npm run bench

ui/node_modules: ui/package-lock.json | node
	cd ui && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

stand-in: tests/shopify/node_modules/schema.json.gz

tests/shopify/node_modules/schema.json.gz: tests/shopify/package-lock.json tests/shopify/install | node
	tests/shopify/install

platforms: tests/platforms/medusa/node_modules tests/platforms/vendure/node_modules

tests/platforms/%/node_modules: tests/platforms/%/package-lock.json | node24
	PATH="$(abspath target/tools/node24/bin):$$PATH" npm ci --prefix $(@D) --ignore-scripts --no-audit --no-fund
	@touch $@

node24:
	@scripts/install node24

browser: ui/node_modules
	@scripts/install nginx openssl
	@$(if $(CHROMIUM),,scripts/install chromium)

node:
	@scripts/install node

servers:
	@scripts/install postgres redis
