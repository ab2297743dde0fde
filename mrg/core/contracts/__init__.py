"""What plugins implement and receive. `mrg.sdk` publishes these."""
