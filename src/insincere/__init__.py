"""Everything that ships to Kaggle. `pipeline` shows how the stages fit together."""
