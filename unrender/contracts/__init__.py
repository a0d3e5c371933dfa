"""The interfaces between a language, a policy and the rest, and the records that they exchange."""
