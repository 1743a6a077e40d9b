"""Users' code, in whichever process runs it: finding its files, loading it, sending it along."""
