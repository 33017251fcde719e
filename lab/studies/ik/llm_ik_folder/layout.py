"""What reading and writing share: the columns of LLM-IK's three kinds of table."""

from lab.errors import LabError

COLUMNS = (
    "Success Rate (%)", "Failure Rate (%)", "Error Rate (%)", "Average Failure Distance",
    "Average Failure Angle (°)", "Average Elapsed Time (s)", "Generation Time (s)", "Mode",
    "Feedbacks Given", "Forwards Kinematics Calls", "Testing Calls", "Reasoning", "Functions",
    "API", "Cost ($)",
)  # fmt: skip
TOKEN_COLUMNS = ("Input Tokens", "Output Tokens")
ELAPSED_COLUMNS = ("Generation Time (s)",)


class FolderError(LabError):
    """An LLM-IK folder that cannot be read or written."""
