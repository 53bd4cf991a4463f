"""Queues, routes and every Celery setting, each with its reason."""

from kombu import Queue

from persistence.settings import Settings

_settings = Settings.read()

broker_url = _settings.redis_url
# Only outside Celery callers use results. The API's replies come back in the matcher's commit.
result_backend = _settings.redis_url
result_expires = 3600

imports = ("tasks.matching.tasks", "tasks.chains", "tasks.matching.bootstep")

task_queues = (
    Queue("matching", routing_key="matching"),
    Queue("persistence", routing_key="persistence"),
)
task_default_queue = "matching"
# The steps in tasks/chains.py each name the persistence queue themselves.

# One task at a time, in the process that holds the state. Prefork would replace its child unseen.
worker_pool = "solo"
worker_concurrency = 1
# "oddsmith" is the typed encoding of tasks/envelope.py; outside callers send JSON.
accept_content = ("json", "oddsmith")
result_accept_content = ("json",)

broker_transport_options = {
    # Redelivery would repeat messages late and out of order, and costs two fsyncs for each.
    # Nothing is acknowledged to a caller before its commit, so a lost message is safe.
    "ack_emulation": False,
    # Without these, a worker can wait for ever on a connection that has died.
    "socket_timeout": 3,
    "socket_connect_timeout": 1,
    "socket_keepalive": True,
    "health_check_interval": 5,
    # Callers need a quick answer while Redis is down.
    "max_retries": 0,
}
redis_socket_timeout = 3
redis_socket_connect_timeout = 1
# A retry could send a message twice. The sender knows what to tell its callers instead.
task_publish_retry = False

# Workers outlast any outage, and tasks/celery_app.py makes them try again every second.
broker_connection_retry_on_startup = True
broker_channel_error_retry = True
worker_consumer = "tasks.celery_app:ExchangeConsumer"

# Flower is fed by events.
worker_send_task_events = True
# It concerns only tasks that are acknowledged late, and ours are not. Set, it ends a warning.
worker_cancel_long_running_tasks_on_connection_loss = True
worker_disable_rate_limits = True
worker_log_format = worker_task_log_format = "%(asctime)s %(levelname)s %(name)s: %(message)s"
