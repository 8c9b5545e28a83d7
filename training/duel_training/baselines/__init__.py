"""What an agent is measured against. None of it needs the agent, or any learning."""
