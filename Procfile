release: python -m oddsmith migrate
web: python -m granian --interface wsgi --factory --http 1 --blocking-threads 128 --workers-kill-timeout 6 --log-level error --host "${ODDSMITH_HOST:-127.0.0.1}" --port "$PORT" app.web:create_app
stream: python -m app.stream --host "${ODDSMITH_HOST:-127.0.0.1}" --port "$PORT"
matcher: python -m celery -q -A tasks.celery_app worker -Q matching -P solo -n "matcher-$$@%h" --without-gossip --without-mingle
persistence: python -m celery -q -A tasks.celery_app worker -Q persistence -P solo -n "persistence-$$@%h" --without-gossip --without-mingle
flower: python -m tasks.monitoring.flower_server --address=127.0.0.1 --port="$PORT"
