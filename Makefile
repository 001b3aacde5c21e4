.PHONY: demo test lint servers

demo: servers
	cargo run --release --locked -- demo

test: servers
	cargo test --locked

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets --all-features -- -D warnings

servers:
	@scripts/install postgres redis
