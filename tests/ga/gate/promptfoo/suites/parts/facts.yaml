river: Tiber
hills: 7
