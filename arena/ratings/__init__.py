"""TrueSkill, intervals and rank ranges: values in, values out."""
