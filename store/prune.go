package store

// DeleteFunc removes the entries under prefix for which drop is true. drop must not change this bucket.
func (b Bucket[T]) DeleteFunc(tx *Tx, prefix string, drop func(key string, value T) bool) error {
	var keys []string
	err := b.Each(tx, prefix, func(key string, value T) error {
		if drop(key, value) {
			keys = append(keys, key)
		}
		return nil
	})
	for i := 0; err == nil && i < len(keys); i++ {
		err = b.Delete(tx, keys[i])
	}
	return err
}
