"""Why a draft says what it says."""
