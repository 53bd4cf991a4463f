release: python -m oddsmith migrate
web: python -m app --host "${ODDSMITH_HOST:-127.0.0.1}" --port "$PORT"
matcher: python -m celery -q -A tasks.celery_app worker -Q matching -P solo -n "matcher-$$@%h" --without-gossip --without-mingle
persistence: python -m celery -q -A tasks.celery_app worker -Q persistence -P solo -n "persistence-$$@%h" --without-gossip --without-mingle
webhooks: python -m celery -q -A tasks.celery_app worker -Q webhooks -P threads -c 24 -n "webhooks-$$@%h" --without-gossip --without-mingle
flower: python -m tasks.monitoring.flower_server --address=127.0.0.1 --port="$PORT"
