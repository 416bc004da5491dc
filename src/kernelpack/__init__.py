"""The tools that stay at home: bundler, Kaggle client and lab."""
