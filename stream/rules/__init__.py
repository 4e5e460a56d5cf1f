"""What is never counted or never shown."""
