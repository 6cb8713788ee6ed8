"""Does gaze help a task? Small heads on a frozen encoder, with gaze and with its controls."""
