"""What users write: comments, and proposals of questions."""

from typing import Any, get_args

import click

from oddsmith.cli import output, questions
from oddsmith.cli.connection import connected
from oddsmith.cli.options import list_form, together
from oddsmith.client import Client
from oddsmith.client.models import Proposal, ProposalStatus

_AUTHOR = {"Time": "created_at", "User": "user_id", "Name": "name"}
_COMMENTS = {"Comment": "comment_id", **_AUTHOR, "Text": "text"}
_PROPOSALS: output.Columns = {
    "Proposal": "proposal_id",
    **_AUTHOR,
    "Status": "status",
    "Made": lambda proposal: proposal.event or proposal.market,
    "Title": "title",
    "Outcomes": "outcomes",
    "Closes": "closes_at",
    "Tags": "tags",
    "Description": "description",
    "Resolution source": "resolution_source",
    "Reason": "reason",
}

_question_options = together(
    click.argument("name", metavar="MARKET"),
    click.option("--event", "is_event", is_flag=True, help="MARKET is the id of an event."),
)
_client_id_option = click.option("--client-id", help="Posts once, however often it is run.")
_proposal_argument = click.argument("proposal_id", metavar="PROPOSAL")


@click.group()
def comments() -> None:
    """Whoever may read a market may read its comments."""


@comments.command()
@_question_options
@click.argument("text")
@_client_id_option
@connected(for_user=True, needs_user=False)
def add(
    client: Client, name: str, is_event: bool, text: str, client_id: str | None, as_json: bool
) -> None:
    """Comment on a market or an event."""
    made = (client.comment_on_event if is_event else client.comment)(name, text, client_id)
    output.report(made, as_json, f"Comment {made.comment_id} is posted.")


@comments.command("list")
@_question_options
@list_form
@connected()
def list_comments(client: Client, name: str, is_event: bool, **form: Any) -> None:
    """List comments, newest first."""
    found = (client.event_comments if is_event else client.comments)(name)
    output.print_list(found, _COMMENTS, spare=("Name", "Time"), **form)


@comments.command("remove")
@click.argument("comment_id", metavar="COMMENT")
@connected()
def remove_comment(client: Client, comment_id: str, as_json: bool) -> None:
    """Remove your comment, or as an operator anyone's."""
    client.remove_comment(comment_id)
    output.report({"commentId": comment_id}, as_json, f"Comment {comment_id} is removed.")


@click.group()
def proposals() -> None:
    """Any user may propose; accepting and declining need an operator's key."""


@proposals.command()
@click.argument("title")
@click.argument("outcomes", nargs=-1)
@questions.text_options
@questions.closes_option
@_client_id_option
@connected(for_user=True, needs_user=False)
def propose(client: Client, as_json: bool, **question: Any) -> None:
    """Suggest a yes/no question, or with OUTCOMES an event."""
    _report(client.propose(**question), as_json)


@proposals.command("list")
@click.option("--status", type=click.Choice(get_args(ProposalStatus), case_sensitive=False))
@list_form
@connected(for_user=True, needs_user=False)
def list_proposals(client: Client, status: ProposalStatus | None, **form: Any) -> None:
    """List yours, or for an operator everyone's, newest first."""
    spare = ("Time", "Name", "Tags", "Resolution source", "Closes", "Description", "Made")
    output.print_list(client.proposals(status), _PROPOSALS, spare=spare, **form)


@proposals.command()
@_proposal_argument
@click.option("--id", "market", help="Of the market or event; made from the title unless given.")
@click.option("--title")
@questions.chance_option
@questions.term_options
@connected()
def accept(client: Client, as_json: bool, **terms: Any) -> None:
    """Make its market or event. What you give replaces what the author wrote."""
    _report(client.accept_proposal(**terms), as_json)


@proposals.command()
@_proposal_argument
@click.option("--reason", help="Its author can read this.")
@connected()
def decline(client: Client, proposal_id: str, reason: str | None, as_json: bool) -> None:
    """Decline it. It can still be accepted later."""
    _report(client.decline_proposal(proposal_id, reason), as_json)


@proposals.command("remove")
@_proposal_argument
@connected()
def remove_proposal(client: Client, proposal_id: str, as_json: bool) -> None:
    """Remove yours, or as an operator anyone's. A market made from it stays."""
    client.remove_proposal(proposal_id)
    output.report({"proposalId": proposal_id}, as_json, f"Proposal {proposal_id} is removed.")


def _report(proposal: Proposal, as_json: bool) -> None:
    kind, name = ("event", proposal.event) if proposal.event else ("market", proposal.market)
    made = f", as {kind} {name}" if name else ""
    output.report(proposal, as_json, f"Proposal {proposal.proposal_id} is {proposal.status}{made}.")
