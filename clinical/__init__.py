"""What a mention means in its note: status, subject, history, sections, measurements, and the table of them."""
