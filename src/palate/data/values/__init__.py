"""What cells mean: ids, numbers and times, a whole column at once."""
