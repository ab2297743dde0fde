"""The co-attention and hierarchical LSTM of Jing, Xie and Xing (ACL 2018), as plugins for mrg."""
