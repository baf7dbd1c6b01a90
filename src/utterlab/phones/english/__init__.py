"""Spelling out what English writes in digits, signs and abbreviations. The synthesiser and the aligner share it."""
