"""Queues, routes and every Celery setting, each with its reason.

tasks/transport/broker.py adds the address of Redis, as both broker and result backend.
"""

from kombu import Queue

# Only outside Celery callers use results. The API's replies come back in the matcher's commit.
result_expires = 3600

task_queues = (
    Queue("matching", routing_key="matching"),
    Queue("persistence", routing_key="persistence"),
    Queue("webhooks", routing_key="webhooks"),
)
task_default_queue = "matching"
# The tasks of the other two queues each name their own.

# One task at a time, in the process that holds the state. Prefork would replace its child unseen.
worker_pool = "solo"
worker_concurrency = 1
# "oddsmith" is the typed encoding of tasks/transport/envelope.py; outside callers send JSON.
accept_content = ("json", "oddsmith")
result_accept_content = ("json",)

broker_transport_options = {
    # Redelivery would repeat tasks late and out of order, and costs two fsyncs for each.
    # Nothing is acknowledged to a caller before its commit, so a lost task is safe.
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
# A retry could send a task twice. The sender knows what to tell its callers instead.
task_publish_retry = False

# Workers outlast any outage, and their consumer makes them try again every second.
broker_connection_retry_on_startup = True
broker_channel_error_retry = True
worker_consumer = "tasks.transport.consumer:ExchangeConsumer"

# Flower is fed by events.
worker_send_task_events = True
# Celery warns unless this is set. It does nothing here, as our tasks are acknowledged early.
worker_cancel_long_running_tasks_on_connection_loss = True
worker_disable_rate_limits = True
worker_log_format = worker_task_log_format = "%(asctime)s %(levelname)s %(name)s: %(message)s"
